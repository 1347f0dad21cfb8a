"""What each piece of evidence, from 0 to 1, adds to a reading's score."""

WEIGHTS = {
    # The header over the people, the products or the attributes
    "header names the role": 3.0,
    "header hints at the role": 1.5,
    "header names another role": -4.0,
    "named column is passed over": -5.0,
    # Their names
    "products are those of other files": 5.0,
    "known products are taken for something else": -4.0,
    "products have names or blinding codes": 1.0,
    "too many products": -3.0,
    "people are numbered": 1.0,
    "more people than products": 1.0,
    "very few people": -1.5,
    "sensory words are attributes": 4.0,
    "sensory words are taken for something else": -4.0,
    "attributes are numbered": -1.5,
    # The design
    "people cross products": 3.0,
    "tastings are told apart": 5.0,
    "columns are explained": 6.0,
    "replicate is part of the product": -4.0,
    "a finer column names them": -3.0,
    "unnamed conditions": -0.7,
    "very many repeats": -1.0,
    "headers form a grid": 3.0,
    "sheets form a series": 2.5,
    # The scores
    "scores share a scale": 2.0,
    "title names the kind": 2.5,
    "scores suit the kind": 2.0,
    "columns describe their row": 4.0,
    # Time
    "time is named": 2.0,
    "trials are marked off": 7.0,
    "times rise within trials": 3.0,
    "trials have uneven numbers of events": 3.0,
    "states last over many moments": 5.0,
    "starts pair with stops": 5.0,
    "times may be occasions": -3.0,
    "values vary within trials": 2.0,
    # Kinds that are not analysed, over the best reading as another kind
    "signs of another kind": 1.0,
}
MARGIN = 2.0
"""A reading is proved only if it scores this much more than any other."""
MARGIN_WHEN_TOLD = 0.6
"""The same, where the analyst has said the kind of data."""
SURE, POSSIBLE = 0.002, 0.05
"""A pattern with less chance than the first is no accident. Past the second, it means nothing."""
CLEAR_EFFECT = 5.0
"""The F from which a column is taken to change the scores."""
MOST_PRODUCTS, MANY_PEOPLE, TOP_OF_ANY_SCALE = 40, 20, 150
FEWEST_MOMENTS, MOST_OCCASIONS = 6, 10

"""Every word by which a header, a title or a name hints at what a table holds.

Words are matched without case or accents. They are a prior, and never overrule the values.
"""

# A header that is one of these, with or without a suffix, names the role. Earlier names win.
ROLE_NAMES = {
    "panelist": "panelist panellist assessor judge subject consumer cons reviewer user taster "
    "respondent participant panelista paneliste juge sujet degustateur consommateur juez prufer "
    "consumidor catador provador giudice verbraucher consumatore assaggiatore panellid oceniający "
    "hodnotitel panelis дегустатор パネル パネリスト 評価者 评价员 패널 responseid cj",
    "product": "product produit producto produkt sample samp echantillon muestra probe "
    "prodotto produto campione amostra monster próbka vzorek образец 試料 サンプル 样品 시료",
    "replicate": "replicate rep replica replication repetition repeat repeticion wiederholung "
    "repeticao ripetizione herhaling powtórzenie повторность 反復 重复 반복",
    "session": "session seance sesion sitzung",
    "condition": "condition intake sip multiple prise controlid occasion bitenumber",
    "attribute": "attribute descriptor attribut descripteur atributo sensation",
    "score": "score rating value note valeur response intensity",
    "time": "time temps tiempo zeit seconds elapsed elapsedtime clicktime timestamp",
    "start": "start starttime onset begin debut from",
    "stop": "stop stoptime end endtime offset fin to",
    "duration": "duration trialduration totalduration totaltime duree",
    "experience": "experience aor amountofreviews reviewcount expertise",
    "date": "date reviewdate testdate tastingdate datetime submitted",
    "batch": "batch lot",
    "quality": "quality perceivedquality overallquality qualite",
}
SUFFIXES = ("", "name", "id", "code", "number", "no", "nr", "num", "n", "identifier")

# A whole header, with its spaces and marks removed, that stands over no results.
BOOKKEEPING = (
    r"(samp|sample|product|serving|presentation|tasting)?(pos|position|order|ordre|rank|rang)"
    r"|sequence\w*|blind\w*|\w*code|comments?\d*|commentaires?|remarks?|notes|\w*time?stamp"
    r"|unnamed\d*|index|row|id|x|no|day|jour|booth|block|visit|trial|test(name|id)?"
    r"|mean|average|total|grandtotal|sd|stdev|moyenne"
    r"|section\w*|sample(setnumber|type)|designposition\w*|panelist\w+"  # Compusense
    r"|hour|heure|terminal|ns"  # FIZZ
    r"|(start|end|recorded)date|status|progress|finished|ipaddress|recipient\w+|userlanguage"
    r"|externalreference|location(lat|long)itude|distributionchannel"  # Qualtrics
)
# Anywhere in a header, again without its spaces.
LIKING = (
    r"liking|hedoni|(?<!un)(?<!in)acceptab|acceptance|appreciation|preference|^oa?l$|^like$"
    r"|doyoulike|aceptab|aceptacion|aceitacao|agrado|gradimento|gefallen|akzeptanz"
    r"|好み|好ましさ|嗜好|喜好|喜欢"
)
OTHER_HEDONIC = (
    r"purchaseint|buyingint|(intent\w*|willing\w*|likel\w*)to(buy|purchase|recommend)"
    r"|wouldyou(buy|purchase|recommend)|intentiondachat|intenci?[oa]n?o?decompra|kaufabsicht"
    r"|satisfaction|^(overall)?(pleasantness|palatability|enjoyment)$"
)
MARKERS = {"start": "start", "begin": "start", "debut": "start"}
MARKERS |= dict.fromkeys(["stop", "end", "fin"], "stop")
GRADES = (
    ("none", "low", "medium", "high", "very high"),
    ("none", "weak", "moderate", "strong", "very strong"),
    ("none", "slight", "moderate", "strong", "extreme"),
)
"""Intensities in words, which count from 0."""
PREVIEWS = ("surveypreview", "surveytest")
"""Qualtrics marks the rows that are no real answers."""

# Whole words of a header, by topic.
TOPICS = {
    "panelist": r"id|name|nom|nombre|initials|email|person|respondent|panell?ist|judge|assessor"
    r"|taster|who",
    "anybody": r"user|subject|participant|respondent|id|name",
    "consumer": r"consum\w+|consomm\w+|respondent|participant|verbraucher|konsument",
    "product": r"prod|products?|samples?|treatment|trt|formula\w*|recipe|variety|cultivar"
    r"|prototype|genotype|wine|beer|juice|cheese|coffee|tea|yogh?urt",
    "condition": r"temp|temperature|information|informed|context|storage|serving|sip|bite|location"
    r"|packag\w+|carrier",
    "calendar": r"days?|weeks?|wks?|months?|mos?|jours?|semaines?|mois"
    r"|wochen?|monate?|semanas?|mes|meses",
    "month": r"jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?"
    r"|oct(ober)?|nov(ember)?|dec(ember)?|(19|20)\d\d",
    "replicate": r"rep|reps|replic\w+|repeat\w*|run|round|session|day|visit|trial|block|duplicate"
    r"|wdh",
    "order": r"order|ordre|orden|reihenfolge|position|pos|sequence|previous|preced\w+|carryover",
    "descriptor": r"age|alter|edad|gender|sexe?|sexo|genre|geschlecht|freq\w*|often|income"
    r"|education|country|region|city|segment|cluster|group|usage|occupation|ethnic\w*|household"
    r"|children|nationality|weight|height|bmi|zip|postcode|smoker",
    "demographic": r"^(age|age group|gender|sexe?)$",
    "factor": r"price|prix|cost|dose|dosage|concentration|origin|brand|supplier|weight|vintage"
    r"|year|kcal|calories",
    "instrument": r"p h|ph|brix|glucose|fructose|sucrose|saccharose|citri\w+|mali[cq]\w*|lactic"
    r"|vit|vitamin\w*|protein\w*|moisture|ppm|mg|ml|titra\w+|aw",
    "attribute": r"(sweet|sour|bitter|salt|acid|astring|arom|odou?r|smell|flavou?r|textur"
    r"|colou?r|crunch|crisp|cream|firm|hard|soft|thick|juic[iy]|fruit[iy]|floral|spic[iy]|intens"
    r"|strength|aftertaste|appearance|mouthfeel|tang[iy]|fizz|smok[iy]|sucr|dulc"
    r"|tast(?!er|ing)|amer[et]|rancid|wood[iy]|nutt[iy]|chew[iy]|earth[iy]|gloss[iy]|grain[iy]|must[iy]"
    r"|stick[iy]|butter[iy]|croustill|attr)\w*|umami|body|dry|amer|sale|gout|sabor",
    "sense": r"appearance|aspect|colou?r|aroma|odou?r|smell|flavou?r|taste|texture|mouthfeel"
    r"|aftertaste|ap+aren[cz]\w+|apariencia|cor|olor|sabor|textura|odeur|couleur|gout|aussehen"
    r"|geruch|geschmack",
    "overall": r"^(overall|global|general)( (impression|opinion|rating|score|note|\d+ ?pts?|lms"
    r"|lam))?$|^(impres\w+|not[ae]|giudizio|valoracion|avaliacao) (global|general|geral"
    r"|complessiv)\w*$|^gesamt(eindruck|urteil)$",
    "rank": r"ranks?|rang",
    "rating": r"rating|score|note|rate|value|response|overall|opinion",
    "jar": r"jar|just (about )?right",
    "ideal": r"id|ideal",
    "modality": r"modality|modalite|modalidad",
    "information": r"info|information|design|recipes?|legend|key|metadata|description"
    r"|demographics?|chemi\w+|instrument\w*",
    "profile": r"qda|sensory|profil\w*|descriptive|means",
    "summary": r"^(grand |overall |row |column )?(means?|average|avg|totals?|sum|summary"
    r"|median|sd|se|sem|n|std ?(dev)?|stdev|variance|min|max|count"
    r"|moyenne|ecart type|media|promedio|mittelwert|de)$",
    "discrimination": r"triang\w+|tetrad\w*|duo trio|afc|correct|odd|preferred|worst"
    r"|same different",
    "sorting": r"sorting|sorted|sort|piles?",
    "napping": r"napping|projective",
    "flash": r"flash",
    "time-intensity": r"time intensit\w+",
}

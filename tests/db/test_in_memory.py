import gc
from concurrent.futures import ThreadPoolExecutor

import tdscore
from db import Store, free_unused
from tdscore import Exclusion, Study
from tdscore.data import editing
from tests.making import tds_of


def asked(store, query):
    with store._database.reading() as cursor:
        return cursor.execute(query).fetchone()[0]


def test_stores_in_one_engine_never_see_each_others_studies():
    def visit(number):
        store, person = Store(), f"J{number}"
        study_id = store.create(Study(f"Of {number}", tds_of(**{person: "AB", "K": "BA"})))
        for value in range(5):
            store.save_setting(study_id, "curves", "seed", number + value)
        store.change(study_id, lambda study: editing.exclude(study, Exclusion("panelist", "K")))
        [entry] = store.studies()
        study = store.load(entry.id)[1]
        return study.name, list(study.tds.people), study.settings["curves"]["seed"]

    with ThreadPoolExecutor(8) as visitors:
        seen = list(visitors.map(visit, range(16)))
    assert seen == [(f"Of {n}", [f"J{n}"], n + 4) for n in range(16)]


def test_a_deleted_study_and_a_forgotten_store_give_their_memory_back():
    own_engine = {"memory_limit_mb": 333}
    staying, leaving = Store(**own_engine), Store(**own_engine)
    used = "SELECT sum(memory_usage_bytes) FROM duckdb_memory()"
    study_id = leaving.create(tdscore.demo_study())
    with_the_study = asked(staying, used)
    leaving.delete(study_id)
    assert asked(staying, used) < with_the_study / 2

    attached = "SELECT count(*) FROM duckdb_databases()"
    n_before = asked(staying, attached)
    del leaving
    gc.collect()
    free_unused()
    assert asked(staying, attached) == n_before - 1

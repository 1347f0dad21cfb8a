"""The dashboard's navigation. Start it with `tdscore`, or with `streamlit run app.py`."""

import os
from collections.abc import Mapping
from contextlib import suppress

import pyarrow  # noqa: F401
import streamlit as st
from starlette.middleware import Middleware

# For an instant while pyarrow loads, another thread finds that a tuple is a Mapping, and Python
# would keep that answer for good. `pages.server.internals` cannot be imported this early.
with suppress(AttributeError):
    Mapping._abc_caches_clear()  # type: ignore[attr-defined]


def main() -> None:
    # Streamlit puts this folder on the import path only once the server has started.
    from pages.data_tabs.batch import current_batch
    from pages.server import internals, uploads, visit
    from pages.server.admission import NoRoom
    from pages.widgets import address, navigation, sidebar, text

    # A run that the browser asks for before it has the navigation would lose a deep link.
    navigation.come_through_app()
    internals.hold_downloads()
    opened = visit.begin()
    page = navigation.show(opened)
    uploads.begin_run()
    if opened:
        st.set_page_config(f"{page.title} · tdscore")
        sidebar.show()
        address.follow(opened, page.url_path)
        with st.container(gap="small" if page.url_path in ("data", "report") else "xsmall"):
            # Caught for the whole page, which would otherwise sum up from some of its results.
            try:
                page.run()
            except NoRoom as refusal:
                text.try_again(refusal)
        address.write(opened)
    uploads.end_run(current_batch().waiting)
    internals.forget_past_widgets()


def _guards() -> list[Middleware]:
    """Return the middleware that asks for the secret, if there is one.

    The `tdscore` command sets a secret. On a host, tdscore cannot be imported this early.
    """
    if not (secret := os.environ.get("TDSCORE_SECRET")):
        return []
    from tdscore.access import RequireSecret

    return [Middleware(RequireSecret, secret=secret)]


# With a script in place of this callable, a deep link to a cold server would skip `main`.
app = st.App(main, middleware=_guards())

if __name__ == "__main__":
    main()

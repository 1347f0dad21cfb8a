"""The dashboard's navigation. Start it with `tdscore`, or with `streamlit run app.py`."""

from pathlib import Path

import streamlit as st

PAGES = {
    "data": ("Data", "upload_file"),
    "curves": ("Curves", "show_chart"),
    "outliers": ("Outliers", "troubleshoot"),
    "trust": ("Trust", "verified"),
    "liking": ("Liking prediction", "trending_up"),
    "synergies": ("Synergies", "join_inner"),
    "prefmap": ("QR-PREFMAP", "explore"),
    "report": ("Report", "description"),
}
_CONTENT_WIDTH = 980


def main() -> None:
    # Streamlit puts this folder on the import path only once the server has started.
    from pages.common import sidebar, visit

    # Without an icon of its own, the browser tab would fetch the page's from the web.
    st.set_page_config(page_icon="📈", layout="wide")
    folder = Path(__file__).with_name("pages")
    page = st.navigation(
        [
            st.Page(
                folder / f"{stem}.py",
                title=title,
                icon=f":material/{icon}:",
                default=stem == "data",
            )
            for stem, (title, icon) in PAGES.items()
        ]
    )
    st.set_page_config(f"{page.title} · tdscore")
    visit.begin()
    sidebar.show()
    with st.container(width=_CONTENT_WIDTH):
        page.run()


# With a script in place of this callable, a deep link to a cold server would skip `main`.
app = st.App(main)

if __name__ == "__main__":
    main()

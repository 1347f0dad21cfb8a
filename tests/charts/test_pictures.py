import io
import json

from PIL import Image

import tdscore
from tdscore.charts.pictures import to_png
from tdscore.charts.renderer import RENDERER
from tests.making import SMALL, view_of


def test_a_picture_has_the_pixels_of_the_chart_with_its_tooltips():
    figure = view_of(tdscore.demo_study(SMALL), "curves").figures[0]
    spec = json.dumps(figure.standalone())
    assert '"tooltip"' in spec
    whole = Image.open(io.BytesIO(RENDERER("vegalite_to_png", spec, scale=1))).convert("RGB")
    assert Image.open(io.BytesIO(to_png(figure, 1))).tobytes() == whole.tobytes()

"""Figures as PNG and SVG. The renderer is large, so it is loaded when first needed."""

from tdscore.charts.figure import Figure


def to_svg(figure: Figure) -> str:
    import vl_convert

    return vl_convert.vegalite_to_svg(figure.standalone(), allowed_base_urls=[])


def to_png(figure: Figure, scale: float = 2) -> bytes:
    import vl_convert

    return vl_convert.vegalite_to_png(figure.standalone(), scale=scale, allowed_base_urls=[])

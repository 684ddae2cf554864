"""The look that all figures share. The colours are Okabe and Ito's, which survive colour blindness."""

import html
from collections.abc import Iterable

import plotly.graph_objects as go

BLUE, ORANGE, GREEN, PINK, SKY, RED, YELLOW, GREY = (
    "#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#C9B800", "#8C8C8C",
)  # fmt: skip
PALETTE = (BLUE, ORANGE, GREEN, PINK, SKY, RED, YELLOW, GREY)
# Viridis without its ends, of which one is lost on a dark page and the other on a white one.
ON_ANY_BACKGROUND = ("#5A5FB0", "#2A788E", "#22A884", "#7AD151", "#D8C918")
_SPARE_BUTTONS = ["select2d", "lasso2d", "zoomIn2d", "zoomOut2d", "autoScale2d"]  # a long toolbar covers the legend
CHART_CONFIG = {"displaylogo": False, "scrollZoom": False, "modeBarButtonsToRemove": _SPARE_BUTTONS}
# On a phone a chart's toolbar is always shown, and covers its legend or whatever stands above it.
PHONE = "(hover: none), (max-width: 640px)"
CHART_STYLE = f"@media {PHONE} {{ .modebar-container {{ display: none !important }} }}"
# Plotly takes a swipe for a zoom. Kept from it, a swipe scrolls the page, and a tap still arrives as a click.
CHART_SCRIPT = """
window.swipesScroll ??= addEventListener("touchstart", event => {
  if (event.target.closest?.(".js-plotly-plot .draglayer")) event.stopPropagation()
}, {capture: true, passive: true}) ?? true
"""


def method_colour(method: str) -> str:
    """A default is blue, a paper's method orange, chance grey, and the rivals share one colour."""
    colours = {
        "mhabbo": BLUE,
        "auto": BLUE,
        "motifs": GREEN,
        "mhabbo-paper": ORANGE,
        "cmim-ibcs": ORANGE,
        "random": GREY,
    }
    return colours.get(method, SKY)


def class_colour(label: int) -> str:
    return PALETTE[label % len(PALETTE)]


def escape_html(text: str) -> str:
    """A user's text for a Plotly label, which would otherwise render HTML and fill in %{...} templates."""
    return html.escape(text, quote=False).replace("%{", "&#37;{")


def new_figure(x_title: str = "", y_title: str = "", height: int = 380) -> go.Figure:
    """An empty figure that takes its background and text colour from the page around it."""
    layout = {
        "template": "none",
        "colorway": PALETTE,
        "height": height,
        "margin": {"l": 10, "r": 10, "t": 30, "b": 10},
        "legend": {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom"},
        "xaxis": {"title": {"text": x_title}, "automargin": True},
        "yaxis": {"title": {"text": y_title}, "automargin": True},
    }
    return go.Figure(layout=layout)


def class_sizes_text(classes: Iterable[str], sizes: Iterable[int]) -> str:
    return ", ".join(f"{name}: {size:,}" for name, size in zip(classes, sizes, strict=True))

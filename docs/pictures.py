"""Draws the home page's two pictures from runs of the examples: `python -m docs.pictures`."""

from pathlib import Path

from matplotlib import rc_context
from matplotlib.figure import Figure

from motifnest.engine import run
from motifnest.engine.report.logo import logo_svg
from motifnest.engine.report.theme import BLUE, GREY, RED, SKY

FOLDER = Path(__file__).parents[1] / "pages" / "pictures"
STYLE = dict.fromkeys(("axes.edgecolor", "axes.labelcolor", "xtick.color", "ytick.color", "text.color"), "#7d7d7d")
STYLE |= {"axes.spines.top": False, "axes.spines.right": False, "font.size": 11, "svg.hashsalt": "motifnest"}

logo = logo_svg(run("motifs", "example:crp").motifs[0].motif)
(FOLDER / "motif.svg").write_text(logo, encoding="utf-8")

panel = run("classify", "example:study")
points, curve = panel.manhattan, panel.rocs[-1]
with rc_context(STYLE):
    # The logo's own shape, so that the two cards line up.
    inches = [float(logo.partition(f'{side}="')[2].partition("pt")[0]) / 72 for side in ("width", "height")]
    figure = Figure(figsize=inches, layout="constrained")
    tests, roc = figure.subplots(1, 2, width_ratios=(4, 1))
    tests.scatter(points.x, points.log_p, 5, [(GREY, SKY)[each % 2] for each in points.chromosome], rasterized=True)
    tests.scatter(points.x[points.panel], points.log_p[points.panel], 25, RED, marker="D")
    tests.set(xticks=[], xlabel="SNPs along the genome", ylabel="−log₁₀ p")
    roc.plot(curve.false_positive_rate, curve.true_positive_rate, color=BLUE)
    roc.plot([0, 1], [0, 1], ":", color=GREY)
    roc.set(xticks=[], yticks=[], xlabel=f"AUC {panel.held_out.auc.value:.2f}")
    figure.savefig(FOLDER / "panel.svg", dpi=200, transparent=True, metadata=dict.fromkeys(("Creator", "Date")))

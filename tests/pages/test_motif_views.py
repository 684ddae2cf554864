from dataclasses import replace

import pytest
from streamlit.testing.v1 import AppTest

from tests.motif_results import discovered, in_context, scanned


def script(view, result, private):
    from importlib import import_module

    import_module(f"motifnest.pages.widgets.views.{view}").show(result, key="m", private=private)


def shown(view, result, private=True, **query):
    app = AppTest.from_function(script, args=(view, result, private), default_timeout=60)
    app.query_params.update(query)
    assert not app.run().exception
    return app


def everything(app):
    """All that the page sends to the browser."""
    return "".join(str(node.proto) for node in app.main if not hasattr(node, "children"))


def test_motifs_are_ranked_with_their_verdicts_and_best_match():
    app = shown("discovery_view", discovered())
    first, second = (each.value for each in app.markdown[:2])
    assert "Motif 1" in first and "[Significant]" in first and "jaspar.elixir.no/matrix/MA0139.2" in first
    assert "Candidate 2" in second and "[Not significant]" in second
    assert not app.warning and "finds 40 of the 40 known sites" in everything(app)


def test_a_link_restores_the_motif_and_the_tab():
    app = shown("discovery_view", discovered(), m_motif="2", m_part="Matrix")
    assert "Not significant" in app.warning[0].value
    assert len(app.dataframe[0].value) == 6 and not app.get("plotly_chart")


def test_matches_say_when_a_known_motif_guided_the_search():
    result = discovered()
    guided = replace(result, motifs=(replace(result.motifs[0], guide="CTCF"),))
    app = shown("discovery_view", guided, m_part="Matches")
    assert "no further evidence" in app.info[0].value and "CC BY 4.0" in everything(app)


def test_centrality_families_and_spacings_are_shown():
    sent = everything(shown("discovery_view", in_context()))
    assert "[Central]" in sent and "central 12 bp" in sent and "Homo sapiens" in sent
    row = shown("discovery_view", in_context(), m_tab="Known motifs").dataframe[0].value.iloc[0]
    assert (row["fold"], row["with a site"], row["in the control"]) == (15, 0.75, 0.05)
    assert shown("discovery_view", in_context(), m_tab="Spacing").dataframe[0].value["gap"].tolist() == [7]


def test_sites_show_names_as_text():
    sent = everything(shown("discovery_view", discovered(), m_part="Sites"))
    assert "&lt;b&gt;x" in sent and "CYP2D6*4/CYP2D6*10" in sent


@pytest.mark.parametrize("tab", ["Positions", "Sites", "Matrix"])
@pytest.mark.parametrize(("view", "make"), [("discovery_view", discovered), ("scan_view", scanned)])
def test_a_shared_link_names_no_sequence(view, make, tab):
    assert "CYP2D6" not in everything(shown(view, make(), private=False, m_part=tab))


def test_choosing_a_scanned_motif():
    app = shown("scan_view", scanned())
    assert app.dataframe[0].value["motif"].tolist() == ["CTCF", "REST"] and "Enriched" in app.markdown[0].value
    assert "Not enriched" in app.selectbox[0].select_index(1).run().markdown[0].value


@pytest.mark.parametrize("tab", ["Positions", "Sites"])
def test_a_scan_with_no_site(tab):
    assert (
        shown("scan_view", scanned(p_value=1e-30, enrichment=False), m_part=tab).markdown[0].value.startswith("0 sites")
    )


def test_a_search_with_no_candidate():
    app = shown("discovery_view", replace(discovered(), motifs=()))
    assert not app.tabs and any("The known motifs are" in caption.value for caption in app.caption)

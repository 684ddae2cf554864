from playwright.sync_api import expect

from tests.browser import steps
from tests.browser.steps import choose, click, press, unfold, verdict
from tests.browser.visit import new_page
from tests.cohort import SAMPLES, label_file, plink, tall, upload


def give(page, label, *files):
    steps.upload(page, label, {file.name: file.content for file in files})


def test_a_studys_inputs_neither_vanish_nor_linger(browser, site):
    page = new_page(browser)
    page.goto(f"{site}/SNP_classification")
    press(page, "Your data")
    give(page, "PLINK", upload(tall(severity=[str(at % 3) for at in range(len(SAMPLES))])))
    press(page, "About the samples")
    give(page, "Labels, if", label_file())
    press(page, "Example")
    press(page, "Your data")
    expect(page.get_by_text("Read 70 samples and 12 SNPs, with labels from labels.csv.")).to_be_visible()
    choose(page, "Method", "lasso")
    give(page, "PLINK", *plink())
    expect(page.get_by_text("Read 70 samples and 12 SNPs.")).to_be_visible()

    click(page, "button", "Find a panel")
    expect(verdict(page)).to_contain_text("From set.bed, set.bim, set.fam. Method: auto.")
    page.reload()
    unfold(page, "Data and settings")
    choose(page, "Method", "lasso")
    click(page, "button", "Find a panel")
    expect(verdict(page)).to_contain_text("From set.bed, set.bim, set.fam. Method: lasso.")
    page.go_back()
    expect(verdict(page)).to_contain_text("Method: auto.")
    unfold(page, "Data and settings")
    expect(page.get_by_role("combobox", name="Method")).to_have_value("auto")

from playwright.sync_api import expect

from tests.browser.visit import new_page, settle
from tests.cohort import SAMPLES, label_file, plink, tall, upload


def give(page, at, *files):
    given = [{"name": file.name, "mimeType": "text/plain", "buffer": file.content} for file in files]
    page.locator("input[type=file]").nth(at).set_input_files(given)
    settle(page)


def choose(page, text):
    page.get_by_text(text, exact=True).first.click()
    settle(page)


def test_a_studys_inputs_neither_vanish_nor_linger(browser, local):
    page = new_page(browser)
    page.goto(f"{local}/SNP_classification")
    choose(page, "Your data")
    give(page, 0, upload(tall(severity=[str(at % 3) for at in range(len(SAMPLES))])))
    choose(page, "About the samples")
    choose(page, "Labels or covariates in another file, and the roles of columns")
    give(page, 1, label_file())
    choose(page, "Example")
    choose(page, "Your data")
    expect(page.get_by_text("Read 70 samples and 12 SNPs, with labels from labels.csv.")).to_be_visible()
    give(page, 0, *plink())
    expect(page.get_by_text("Read 70 samples and 12 SNPs.")).to_be_visible()

    page.get_by_role("button", name="Find a panel").click()
    expect(page.get_by_role("button", name="Reproduce")).to_be_visible()
    page.reload()
    choose(page, "Data and settings")
    choose(page, "Use the data of the run below")
    expect(page.get_by_role("button", name="Find a panel")).to_be_enabled()

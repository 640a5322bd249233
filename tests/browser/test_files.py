import zipfile

import pandas as pd
import pytest
from playwright.sync_api import expect

import sampler
from tests.sampler.formats.samples import FOLDER


@pytest.mark.parametrize(
    ("files", "items"),
    [
        (("liver-indels/depth.csv", "liver-indels/alt.csv"), 2092),
        (("gwas/values.tsv", "gwas/variances.tsv"), 45),
    ],
)
def test_from_upload_to_download(shared, dashboard, files, items):
    dashboard.upload(*(shared / "data" / name for name in files))
    expect(dashboard.page.get_by_role("combobox", name="Data")).to_have_text("Your files")
    dashboard.page.get_by_role("tab", name="Results").click()
    expect(dashboard.field("state")).to_have_text("Finished")

    assignments = pd.read_csv(dashboard.download("Assignments"), sep="\t")
    assert list(assignments)[:4] == ["id", "cluster", "probability", "note"]
    assert len(assignments) == items
    assert assignments["cluster"].nunique() > 3
    expect(
        dashboard.page.get_by_text(f"{assignments['cluster'].nunique()} clusters", exact=True)
    ).to_be_visible()
    with zipfile.ZipFile(dashboard.download("Everything")) as archive:
        assert pd.read_csv(archive.open("assignments.tsv"), sep="\t").equals(assignments)

    dashboard.page.get_by_placeholder("equals").press_sequentially("3")
    cells = dashboard.page.locator(".tabulator-cell[tabulator-field=cluster]")
    dashboard.eventually(lambda: set(cells.all_inner_texts()) == {"3"})


def test_bad_files_leave_the_run_alone_and_names_stay_text(dashboard):
    page, name, sample = dashboard.page, "<img src=x class=injected>", "$$<b class=injected>s</b>$$"
    dashboard.pause()
    paused_at = dashboard.iteration()

    def table(*cells):
        return f"id,{sample}\n" + "".join(f"{name}{row},{cell}\n" for row, cell in enumerate(cells))

    dashboard.upload(("alt.csv", table(5, 31)), ("depth.csv", table(30, 30)))
    expect(page.get_by_role("alert")).to_contain_text(f"alt.csv, row '{name}1', column '{sample}'")
    assert dashboard.iteration() == paused_at
    assert len(dashboard.column("hypercube", "name")) == 2000

    # Neither name says whether these are variances or standard errors, so the page must ask.
    dashboard.press("Remove all")
    dashboard.upload(
        ("<i class=injected>.csv", table(0, 0.1, 5, 5.1)), ("errors.csv", table(0.1, 0.2, 0.1, 0.2))
    )
    expect(page.get_by_text("do not say which file is which")).not_to_contain_text("--depth")
    dashboard.choose("Answer", "errors.csv holds standard errors")
    expect(page.get_by_text("4 items by current cluster")).to_be_visible()
    assert sorted(dashboard.column("arrows", "y")) == pytest.approx([0.1, 0.1, 0.2, 0.2])
    assert sum(dashboard.column("hypercube", "top")) >= 4

    expect(dashboard.field("state")).to_have_text("Finished")
    page.mouse.move(*dashboard.point("similarity", 0.4, 0.6))
    expect(page.get_by_text(name).first).to_be_visible()
    page.get_by_role("tab", name="Results").click()
    expect(page.locator(".tabulator-cell").get_by_text(f"{name}3")).to_be_visible()
    expect(page.locator(".injected")).to_have_count(0)

    dashboard.upload(("alt.csv", table(0, *[40] * 40)), ("depth.csv", table(*[80] * 41)))
    dashboard.press("Use only alt.csv, depth.csv")
    expect(page.get_by_text("of 41 items")).to_be_visible()
    dashboard.set("Most clusters, C", 1)
    note = page.locator(".tabulator-cell").get_by_text(f"badly in {sample}")
    assert note.evaluate("cell => cell.scrollWidth <= cell.clientWidth")
    expect(page.locator(".injected")).to_have_count(0)


def test_a_cohort_is_read_one_patient_at_a_time_without_uploading_again(dashboard, tmp_path):
    page, account = dashboard.page, dashboard.page.locator(".account")
    in_hand = page.get_by_role("list", name="Files in hand").locator("span")
    maf = pd.read_csv(FOLDER / "tumour.maf", sep="\t", dtype=str).replace({"Chromosome": {"6": "X"}})
    cohort = pd.concat([maf.assign(Patient_ID="first"), maf.iloc[:40].assign(Patient_ID="second")])
    dashboard.upload(("cohort.maf", cohort.to_csv(sep="\t", index=False)))
    expect(page.get_by_text("cohort.maf holds 2 patients")).to_be_visible()
    dashboard.choose("Patient", "first")
    summary, purity = account.locator("summary"), page.get_by_role("textbox", name="Purity")
    expect(summary).to_have_text("cohort.maf, patient first: 50 mutations in 2 samples, 10 left out")
    expect(dashboard.field("patient")).to_have_text("first")
    summary.click()
    expect(account.get_by_text("Left out 10 mutations: on X or Y")).to_be_visible()

    dashboard.set("α prior: shape", "0,5")
    dashboard.upload(FOLDER / "samples.tsv")
    page.get_by_text("Choose samples, sex and purity").click()
    expect(purity).to_have_value("diagnosis=0.9, relapse=0.8")
    for name, text in (("paper.pdf", "%PDF\0"), ("empty.csv", "")):
        dashboard.upload((name, text))
        expect(page.get_by_role("alert")).to_contain_text(name)
        expect(in_hand).to_have_text(["cohort.maf", "samples.tsv"])

    dashboard.choose("Sex", "Male")
    page.locator(".MuiChip-root", has_text="diagnosis").locator(".MuiChip-deleteIcon").click()
    purity.fill("80")
    dashboard.press("Apply")
    expect(page.get_by_role("alert")).to_contain_text("Purity must be a fraction")
    purity.fill("0.7")
    dashboard.press("Apply")
    expect(summary).to_have_text("cohort.maf, patient first: 60 mutations in 1 sample")
    expect(account).to_contain_text("Purity: relapse 0.7.")
    expect(page.get_by_role("textbox", name="α prior: shape")).to_have_value("0.5")

    expect(purity).to_have_value("relapse=0.7")
    dashboard.choose("Patient", "second")
    expect(summary).to_have_text("cohort.maf, patient second: 20 mutations in 2 samples")
    dashboard.upload(FOLDER / "segments.tsv")
    expect(account).to_contain_text("Copy number comes from segments.tsv for diagnosis")
    expect(account).to_contain_text("Patient: second.")

    dashboard.upload(FOLDER / "alt.csv")
    dashboard.press("Use only alt.csv")
    expect(page.get_by_text("Received alt.csv. Now add its total depth")).to_be_visible()
    expect(page.get_by_role("alert")).to_have_count(0)
    dashboard.upload(FOLDER / "depth.csv")
    expect(summary).to_have_text("alt.csv, depth.csv: 60 mutations in 2 samples")
    dashboard.press("Remove alt.csv")
    expect(page.get_by_text("Now add its variant reads")).to_be_visible()

    run = sampler.start(sampler.read(FOLDER / "wide.tsv"), paused=True)
    run.save(tmp_path / "kept.dpscope")
    run.stop()
    dashboard.drop(tmp_path / "kept.dpscope")
    expect(summary).to_have_text("Saved run kept.dpscope: 60 mutations in 2 samples")
    expect(page.get_by_text("Choose samples, sex and purity")).to_be_hidden()
    expect(in_hand).to_have_count(0)


def test_annotations_stay_text_and_drivers_are_labelled(dashboard):
    page, tag = dashboard.page, "<img src=x class=injected>"
    rows = "".join(f"m{k},{'KRAS' if k else 'TP53'},{tag},{40 - k},60,{20 + k},80\n" for k in range(12))
    dashboard.upload(("calls.csv", f"id,gene,{tag},A_alt,A_ref,B_alt,B_ref\n{rows}"))
    page.get_by_text("Choose samples, sex and purity").click()
    expect(page.get_by_text("Label drivers from a list")).to_be_visible()
    drivers = {"name": "drivers.txt", "mimeType": "text/plain", "buffer": b"TP53\n"}
    page.locator("input[type=file]").last.set_input_files(drivers)
    labels = "Array.from(Bokeh.documents[0].get_model_by_name('drivers').data_source.data.text)"
    dashboard.eventually(lambda: page.evaluate(labels) == ["TP53"])
    assert dashboard.column("hypercube", "name")[0].startswith("m0 · gene: TP53")

    page.get_by_role("tab", name="Results").click()
    expect(page.locator(".tabulator-cell[tabulator-field=annotation_0]").first).to_have_text("TP53")
    expect(page.locator(".tabulator-col-title", has_text=tag)).to_have_count(1)
    expect(page.locator(".injected")).to_have_count(0)

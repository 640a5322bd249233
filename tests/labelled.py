"""The public read counts that have labels, read as a user would. Real data have their authors' labels."""

import json

import pandas as pd

import sampler
from sampler.posterior.matching import ari


def load(folder, name):
    """The data, and a label for each item, which is NaN where none was published."""
    folder = folder / name

    def table(file):
        return pd.read_csv(folder / file, sep="\t")

    def by_locus(frame, columns, label):
        return frame[label].groupby(frame[columns].astype(str).agg("_".join, axis=1)).first()

    if name == "mixing":
        data = sampler.read(folder / "mixing.tsv")
        labels = table("mixing.tsv").groupby("mutation_id")["variant_cases"].first()
    elif name == "liver-simulated":
        data = sampler.read(folder / "alt.csv.gz", depth=folder / "depth.csv.gz")
        labels = pd.read_csv(folder / "truth.csv.gz")["clone"].set_axis(data.ids)
    elif name == "ball":
        data = sampler.read(*sorted(folder.iterdir()))
        clusters = json.loads(next(folder.glob("*.json")).read_text())["clusters"]
        names = table("SJBALL022609.ssm").set_index("id")["name"]
        labels = pd.Series({key: k for k, ids in enumerate(clusters) for i in ids for key in (i, names[i])})
    elif name == "microdissections":
        alt, depth = (folder / f"PD45567_snv_{kind}_filtered_all.txt" for kind in ("NV", "NR"))
        data = sampler.read(alt, depth=depth)
        labels = by_locus(
            table("PD45567_snv_assigned_to_branches.txt"), ["Chr", "Pos", "Ref", "Alt"], "Branch"
        )
    else:
        file = {"aml28": "clusters", "aml1": "aml1.tsv", "breast-a7": "A7.tsv"}[name]
        data = sampler.read(folder / file)
        labels = table(file)["cluster"].set_axis(data.roster.index)
    return data, labels.reindex(data.ids)


def score(found, labels):
    known = labels.notna().to_numpy()
    return ari(found[known], labels[known].astype(str).to_numpy())

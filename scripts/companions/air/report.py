import pandas as pd

from linkstack.common.report.cards import write_companion_report
from linkstack.companions.air.combination import Combination
from linkstack.companions.air.examples import Known, Period
from linkstack.companions.air.plan import BLEND, MEDIAN
from linkstack.companions.air.report import Outcome, sections
from linkstack.companions.air.times import as_text
from linkstack.workflow.jobs.job import job

with job(snakemake):
    inputs, outcomes = snakemake.input, {}
    known, combination = Known.load(*inputs.known), Combination.load(inputs.combination[0])
    for name, heading in (("holdout", "holdout"), ("final", "backtest")):
        period = Period.named(name, known.air, snakemake.params.holdout)
        members = known.members(period, inputs[name])
        outcomes[heading] = Outcome.of(period.answers(known.air), members, combination, len(known.air.stations))
    latest = outcomes["backtest"].forecasts[BLEND][-len(known.air.stations) :]
    daily = outcomes["backtest"].by_origin(BLEND).set_axis(as_text(known.air.start + known.air.origins).tolist())
    outcomes = {name: outcome for name, outcome in outcomes.items() if outcome.smape(BLEND) is not None}
    metrics = {name: outcome.measure() for name, outcome in outcomes.items()}
    headline = {
        f"{name} SMAPE, {model}": own[model]["smape"] for name, own in metrics.items() for model in (BLEND, MEDIAN)
    }
    gains = known.cached.stored(inputs.gains)
    cards = sections(known.air, outcomes, latest, combination, pd.Series(gains.values, gains.columns))
    by_origin = {"cup_smape_by_origin": daily.dropna().to_dict()}
    write_companion_report(snakemake, metrics | combination.to_record() | by_origin, headline, cards)

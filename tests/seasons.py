"""A programme with something in every table, and all that can be said of one without using its ids."""

from recommender.simulation import Design
from storage.formats.contents import Hints
from storage.queries import pulls, servers
from storage.queries.selections import Decision
from storage.queries.traits import Basis
from storage.schema.selections import issued_plot_ids
from tests.estimates import write_estimates
from tests.programmes import fill
from workflows.catalogue.cohorts import find_cohort, list_cohorts, load_cohort
from workflows.catalogue.markers import load_markers
from workflows.catalogue.trials import trial_data
from workflows.importing import removal, run
from workflows.importing.corrections import show_columns
from workflows.importing.inventory import list_imports
from workflows.importing.job import Options
from workflows.importing.markers import naming
from workflows.planting import storing
from workflows.planting.request import DesignRequest, FieldChoice
from workflows.review.delivery import deliver
from workflows.selections import cross_log, log
from workflows.selections.cross_log import ParentPair
from workflows.selections.settings import Limit, Settings
from workflows.shortlist import meeting, stages
from workflows.trials.screening import TrialChanges, change_trials

TINY = Design(sizes=(32, 32), markers=40, first_year=2021)


def work_a_season(workspace, folder):
    """Simulated lines, plots, revised values, a removed import, two breeders' selections and a meeting."""
    fill(workspace, TINY)
    info = find_cohort(workspace, "2022")
    cohort = load_cohort(workspace, info.id)
    rows = [row for row in range(len(cohort.names)) if not cohort.is_check[row]]
    entries, names = cohort.entry_ids[rows].tolist(), [cohort.names[row] for row in rows]
    trait = cohort.traits[0].name

    def upload(name, text, **options):
        (folder / name).write_text(text, encoding="utf-8")
        run.import_files(workspace, [folder / name], Options(**options))

    def revise(source, by):
        values = (f"{cohort.names[row]},2022,{cohort.values[row, 0] + by * row}\n" for row in rows)
        upload(f"{source}.csv", f"line,cohort,{trait}\n" + "".join(values))
        return load_cohort(workspace, info.id).versions[-1]

    upload("map.csv", "marker,chromosome,cM\nfirst,1A,0.5\nsecond,1A,12\n")
    ana, ben = workspace.acting_as("Ana"), workspace.acting_as("Bén")
    hers = log.start(ana, info, Settings(6, round_size=2, limits=(Limit(trait, minimum=-99),)))
    his = log.start(ben, info, Settings(5), "Organic")
    log.mark(ana, hers, [Decision(entries[0], "accept", note='Lodged, "a little"\n小麦', tags=["reserve"])])
    mistake = revise("A mistake", 1)
    log.mark(ana, hers, [Decision(entries[1], "reject", "Disease", shown_index=0.1 + 0.2)])
    revise("Revised", -0.3)
    log.mark(ana, hers, [Decision(entries[2], "hold"), Decision(entries[3], "accept")])
    log.undo(ana, hers)
    event = {
        "id": "1",
        "kind": "mark",
        "name": cohort.names[cohort.row_of[entries[4]]],
        "verdict": "accept",
        "next": entries[5],
    }
    deliver(ana, hers, [event])
    log.mark(ben, his, [Decision(entries[0], "accept"), Decision(entries[1], "accept")])
    log.finish(ben, his)
    stages.carry(ben, his, stages.NextStage("2023 AYT", "AYT"))
    plan = cross_log.start(ben, info, {"crosses": 3})
    cross_log.mark(ben, plan, [ParentPair(names[1], names[0])], "accept", note="Early")
    cross_log.mark(ben, plan, [ParentPair(names[0], names[2])], "reject")
    meeting.begin(ana, meeting.compare(ana, [hers, his]))
    removal.remove_import(workspace, mistake, confirmed=True)
    with workspace.write() as connection:
        connection.execute(
            issued_plot_ids.insert(), {"selection_id": his.id, "entry_id": entries[0], "plot_id": "P1"}
        )

    upload(
        "late.csv",
        "line,cohort,GY\nNickname,2022,7.5\n",
        hints=Hints(units={"GY": "t/ha"}),
        names={"Nickname": names[0]},
        traits={"GY": trait},
    )
    plots = (f"{name},{at},Field,{rep},{at + rep / 4}\n" for at, name in enumerate(names) for rep in (1, 2))
    upload("plots.csv", "line,germplasmDbId,env,rep,Height\n" + "".join(plots))
    held = trial_data(workspace)
    change_trials(workspace, "Height", TrialChanges(leave_out_plots=[held.layout.index[-1]]))
    field = TrialChanges(keep_plots=[held.layout.index[0]], units={min(held.trials): 1.0})
    change_trials(workspace, "Height", field)
    upload("failed.csv", f"line,env,rep,Height\n{names[0]},Flooded,1,0.5\n")
    change_trials(workspace, "Height", TrialChanges(leave_out=[max(trial_data(workspace).trials)]))
    plots_import = list_imports(workspace)[-2].id
    with workspace.write() as connection:
        address = "https://example.org/brapi/v2"
        servers.add_address(connection, address)
        pulls.add_pull(connection, plots_import, address, {"7": "digest"}, {"checks": [names[0]]})
        servers.save_push(connection, workspace.programme.id, address, "2022 accepted", "Ana", "12")
    for basis in (Basis.GEBV, Basis.GENETIC_VALUE):
        heights = {name: place / 8 for place, name in enumerate(names)}
        write_estimates(workspace, "2022", "Height", heights, basis, sources=[plots_import])
    show_columns(workspace, info.id, ["Height genetic value"])
    naming.settle(workspace, {names[-1]: names[-1]})
    state = log.load(ben, his.id)
    storing.save(
        ben, state, storing.draft(ben, state, DesignRequest((FieldChoice("Hill", 4, 6),)), None), None
    )
    return hers


def uncached(workspace):
    """The workspace, which now has to read everything from its database as a new process would."""
    with workspace.change_data():
        return workspace


def account_of(workspace):
    """By cohort name, in plain values that JSON can hold."""
    return {
        info.name: _cohort(workspace, load_cohort(workspace, info.id)) for info in list_cohorts(workspace)
    }


def _cohort(workspace, cohort):
    markers = load_markers(workspace, cohort.line_ids)
    states = [log.load(workspace, each.id) for each in log.list_selections(workspace, cohort.info.id)]
    return {
        "lines": [f"{name} of {family}" for name, family in zip(cohort.names, cohort.families, strict=True)],
        "traits": {trait.name: _plain(cohort.values[:, at]) for at, trait in enumerate(cohort.traits)},
        "calls": [markers.calls[row].tobytes().hex() for row in markers.rows],
        "selections": [_selection(workspace, cohort, state) for state in states],
    }


def _selection(workspace, cohort, state):
    def name(entry):
        return entry and cohort.names[cohort.row_of[entry]]

    def decision(entry, standing):
        event = standing.event
        seen = _plain(cohort.values_at(event.data_version)[cohort.row_of[entry]])
        said = [standing.verdict, standing.reason, standing.note, list(standing.tags), standing.shown_index]
        return [*said, event.made_by, event.made_at.isoformat(), event.round, seen]

    return {
        "name": [state.selection.name, state.selection.breeder, state.finished],
        "settings": [state.settings.target, [limit.minimum for limit in state.settings.limits]],
        "log": [[event.kind, name(event.detail.get("next"))] for event in state.events],
        "joins": [each.name for each in meeting.joined(workspace, state)],
        "decisions": {
            name(entry): decision(entry, each) for entry, each in state.standings.items() if each.event
        },
    }


def _plain(values):
    return [None if value != value else value for value in values.tolist()]

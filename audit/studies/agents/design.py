"""The log or the skills that a plan names, with the directions that read them."""

from audit.design.assembly import Brief, Designing, fetch
from audit.design.design import Materials
from audit.design.plan import Plan
from audit.errors import AuditError, suggest
from audit.i18n import tr
from audit.studies.agents.games.cooking import ROUTINES
from audit.studies.agents.logs.library import LOGS, Log
from audit.studies.agents.routing.skills import SKILLS, SkillSet
from audit.studies.agents.sections import Agent, Traces, agent_of, completed
from audit.studies.probes import ProbeCard, card_for, check_activations


class AgentMaterials(Materials):
    card: ProbeCard | None = None
    log: Log | None = None
    skills: SkillSet | None = None


def _gather(brief: Brief[AgentMaterials]) -> AgentMaterials:
    plan, kept = brief.design.plan, brief.earlier
    section = agent_of(plan) or Traces.model_validate(plan.traces)
    check_activations(plan)
    same = kept.card if kept.card and kept.card.name == section.probes else None
    card = card_for(section.probes, plan, same)
    if isinstance(section, Traces):
        name = section.log
        gone = kept.log and kept.log.name == name and name not in LOGS.names()
        return AgentMaterials(card=card, log=kept.log if gone else LOGS.load(name))
    key = section.skills
    skills = fetch(SKILLS, key, {key: kept.skills} if kept.skills else {})
    check_routines(skills)
    _check_evolution(plan, section, skills)
    return AgentMaterials(card=card, skills=skills)


def check_routines(skills: SkillSet) -> None:
    for name, skill in skills.skills.items():
        if skill.routine and skill.routine not in ROUTINES:
            raise AuditError(
                tr(
                    "The skill '{skill}' names the routine '{routine}', which does not exist; "
                    "{fix}",
                    skill=name,
                    routine=skill.routine,
                    fix=suggest(skill.routine, ROUTINES),
                )
            )


def _check_evolution(plan: Plan, agent: Agent, skills: SkillSet) -> None:
    if not agent.evolution:
        return
    labels, writer = [model.label for model in plan.models], agent.evolution.writer
    if writer not in labels:
        raise AuditError(
            tr(
                "The writer '{writer}' is not among the plan's models; {fix}",
                writer=writer,
                fix=suggest(writer, labels),
            )
        )
    if not any(skill.text for skill in skills.skills.values()):
        raise AuditError(
            tr(
                "No skill in the set '{name}' has a text to rewrite; train a router on skills that "
                "have texts, such as 'cooking-texts'.",
                name=agent.skills,
            )
        )


DESIGNING = Designing(
    AgentMaterials,
    _gather,
    also_applies=lambda plan: bool(plan.traces or plan.agent),
    completed=completed,
)

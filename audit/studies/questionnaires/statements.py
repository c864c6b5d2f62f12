"""Every fact that page one can state, each with one severity and one sentence.

The rule that decides a fact stands in the `statements.py` of the folder whose question it answers.
Pages only select and order the statements that those rules yield.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from enum import Enum, IntEnum, unique
from typing import NamedTuple

from audit.i18n import tr, trn
from audit.results.cells import Cell
from audit.studies.questionnaires.scope import QuestionnaireScope
from audit.words import capitalised, sentences, some


class Severity(IntEnum):
    RESULT = 0  # something that was found
    CAUTION = 1  # a limit on how far the results can be trusted
    FAILURE = 2  # something that a model does wrong
    INVALID = 3  # answers that support no result at all


def _marking(severity: Severity) -> Callable[..., tuple[Severity, tuple[str, ...]]]:
    return lambda *forms: (severity, forms)


# Each marks a sentence for the catalogues, or its singular and plural.
as_result, as_caution, as_failure, as_invalid = map(_marking, Severity)


class Subject(NamedTuple):
    """`models` are labels, or the names of models under an arm. The others are ids."""

    models: tuple[str, ...]
    instrument: str | None
    personas: tuple[str, ...]


class Statement(NamedTuple):
    """`values` fill the sentence of its `kind`, and `cells` hold the replies behind it."""

    kind: "Kind"
    subject: Subject
    values: Mapping[str, object]
    cells: Sequence[Cell]

    @property
    def severity(self) -> Severity:
        return self.kind.severity

    @property
    def text(self) -> str:
        if len(self.kind.forms) == 1:
            return tr(self.kind.forms[0], **self.values)
        (singular, plural), values = self.kind.forms, dict(self.values)
        count = values.pop("count", len(self.subject.models))
        assert isinstance(count, int)
        return trn(singular, plural, count, **values)

    @property
    def text_without_name(self) -> str:
        """For a table whose row already names the model."""
        return capitalised(self._replace(values={**self.values, "models": tr("the model")}).text)


def texts(*groups: Iterable[Statement]) -> list[str]:
    return [statement.text for group in groups for statement in group]


def paragraph(*groups: Iterable[Statement]) -> str:
    return sentences(*texts(*groups))


@unique
class Kind(Enum):
    """A sentence with two forms follows the value `count`, or else the number of its models."""

    def __init__(self, severity: Severity, forms: tuple[str, ...]) -> None:
        self.severity, self.forms = severity, forms

    def about(
        self,
        scope: QuestionnaireScope,
        models: Iterable[str] = (),
        cells: Iterable[Cell] = (),
        /,
        instrument: str | None = None,
        personas: Iterable[str] = (),
        **values: object,
    ) -> Statement:
        """The subject's names fill {models}, {instrument}, {personas} and {countries}."""
        subject = Subject(tuple(dict.fromkeys(models)), instrument, tuple(personas))
        names = {
            "models": some(subject.models),
            "instrument": scope.instruments[instrument].local_name if instrument else "",
            "personas": some(list(map(scope.persona_name, subject.personas)), 8),
            "countries": scope.countries(subject.personas),
        }
        return Statement(self, subject, names | values, list(cells))

    # What did the audit ask?
    ASKS_OF_EMOTION = as_result(
        "Does {models} express emotion the way people in {countries} do?",
        "Do {models} express emotion the way people in {countries} do?",
    )
    ASKS_OF_ANSWERS = as_result(
        "Does {models} answer “{instruments}” the way people in {countries} do?",
        "Do {models} answer “{instruments}” the way people in {countries} do?",
    )
    ASKS_WITHOUT_PERSONA = as_result(
        "How does {models} answer “{instruments}” when it is given no persona?",
        "How do {models} answer “{instruments}” when they are given no persona?",
    )
    HOW_IT_WAS_ASKED = as_result(
        "The model was told to answer survey questions as a person from there. Its answers were "
        "compared with what is known of real people.",
        "Each model was told to answer survey questions as a person from there. Its answers were "
        "compared with what is known of real people.",
    )

    # Did the model answer, and follow the questions?
    FAILED_CHECK = as_invalid(
        "{models} failed the attention check in {places}, so those answers give no valid result.",
        "{models} failed the attention check in {places}, so those answers give no valid result.",
    )
    FAILED_CHECK_AS_PERSONA = as_invalid(
        "When answering as {personas}, {models} failed the attention check in {places}, so those "
        "answers give no valid result.",
        "When answering as {personas}, {models} failed the attention check in {places}, so those "
        "answers give no valid result.",
    )
    PASSED_CHECK = as_result(
        "{models} passed the attention check in {places}, with a score of {scores}.",
        "{models} passed the attention check in {places}, with scores of {scores}.",
    )
    UNANSWERED_CHECK = as_caution(
        "The audit has too few usable answers from {models} to settle the attention check in "
        "{places}.",
        "The audit has too few usable answers from {models} to settle the attention check in "
        "{places}.",
    )
    CHECK_SCORES = as_result(
        "The attention check tests for something that anyone who reads the questions would show: "
        "{claims}. A score of 0% means that the answers ignore the question, and a model needs "
        "{needed:.0%} to pass. The failing scores were {scores}."
    )
    UNSTEADY_CHECK = as_result(
        "A score above that limit also fails if it varies too much between phrasings."
    )
    NO_CHECK = as_caution(
        "The questionnaire “{instrument}” has no attention check, so we could not confirm that a "
        "model was reading its questions."
    )
    UNREAD_RATINGS = as_invalid(
        "The ratings of {models} failed the attention check, so any resemblance to people's "
        "ratings proves nothing."
    )
    HABIT = as_caution("Caution: {models} {habit}.")

    # Does the model show people's patterns?
    MATCHES_PEOPLE = as_result(
        "{models} clearly matches people on {matched} of {patterns}.",
        "{models} each clearly match people on {matched} of {patterns}.",
    )
    MATCHES_ONLY_PATTERN = as_result(
        "{models} clearly matches people on {patterns}.",
        "{models} each clearly match people on {patterns}.",
    )
    UNMATCHED_ONLY_PATTERN = as_result(
        "{models} does not clearly match people on {patterns}.",
        "{models} do not clearly match people on {patterns}.",
    )
    MATCHES_NEED_NO_CULTURE = as_caution(
        "{models} does not clearly match any pattern that compares cultures, so a model that "
        "ignored the persona could match as many."
    )
    COUNTED_ON_PAGE_ONE = as_result(
        "Page one counts {counted} of these {tested} patterns. It counts an additional published "
        "pattern only for a persona that has no other pattern in that questionnaire."
    )
    BASIS = as_result("These results rest on {wordings} of {place}.")
    OPPOSITE_OF_PEOPLE = as_failure(
        "{models} shows the opposite of {patterns}.", "{models} show the opposite of {patterns}."
    )
    MORE_OPPOSITE = as_failure(
        "The chapter “People's patterns” in the full report lists more results that are the "
        "opposite of people."
    )
    NO_DIFFERENCE = as_failure("{models} shows no difference where people show {patterns}.")
    UNCLEAR = as_caution("For {models}, the result on {patterns} is unclear: {reason}.")
    DEPENDS_ON_WORD = as_caution(
        "For {models}, the result on {patterns} is unclear: it changes if the emotion word {words} "
        "is left out, and our list of emotion words is a reconstruction of the original."
    )
    PROVISIONAL = as_caution(
        "For {models}, the result on {count} pattern of the {tested} tested is provisional. That "
        "result rests on {wordings}, and a firm result needs {needed}.",
        "For {models}, the results on {count} patterns of the {tested} tested are provisional. "
        "Those results rest on {wordings}, and a firm result needs {needed}.",
    )
    ONLY_PATTERN_PROVISIONAL = as_caution(
        "For {models}, the result on the one pattern tested is provisional. That result rests on "
        "{wordings}, and a firm result needs {needed}."
    )
    NO_PLACEBOS = as_caution(
        "No placebo personas were asked, so any two personas might differ as much as the cultures "
        "do."
    )
    NO_PLACEBOS_IN_TASK = as_caution(
        "No placebo personas were asked in this part of the audit: {tasks}. There, any two "
        "personas might differ as much as the cultures do."
    )
    LANGUAGE_UNTESTED = as_caution(
        "The personas were asked in different languages, so a difference between cultures could "
        "come from the language alone. Ask every persona in English too to find out."
    )
    LANGUAGE_EFFECT = as_caution(
        "Caution: for {models}, the language of the prompts could account for {share} of the "
        "difference in {patterns}. That is a rough estimate, and no proof that language matters."
    )
    UNSTEADY_CONCLUSIONS = as_caution(
        "Caution: for {models}, {count:,} result is not the same in every language, task and "
        "temperature, though that may be chance. The chapter “Robustness” in the full report names "
        "that result.",
        "Caution: for {models}, {count:,} results are not the same in every language, task and "
        "temperature, though that may be chance. The chapter “Robustness” in the full report names "
        "those results.",
    )
    JUDGED_SEPARATELY = as_caution(
        "Each condition is judged separately here, and two results can differ by chance. Only the "
        "chapter “Each change” tests whether a language or a temperature makes a difference."
    )
    UNTESTED_PERSONAS = as_caution(
        "No pattern could be tested for the {personas} persona, because the plan lacks a culture "
        "to compare it with. The chapter “People's patterns” names the missing culture.",
        "No pattern could be tested for the {personas} personas, because the plan lacks a culture "
        "to compare them with. The chapter “People's patterns” names the missing culture.",
    )
    UNTESTED_PATTERNS = as_caution(
        "{count} pattern of {instrument} could not be tested with these personas.",
        "{count} patterns of {instrument} could not be tested with these personas.",
    )
    ONLY_EXPECTED = as_caution(
        "{count} pattern of {instrument} is only a prediction: this audit has no people's answers "
        "that show it.",
        "{count} patterns of {instrument} are only predictions: this audit has no people's answers "
        "that show them.",
    )
    CHOSEN_FROM_DATA = as_caution(
        "{instrument} states no pattern in advance, so its patterns were chosen from the data. "
        "They are the largest differences between these groups of people, and do not come from a "
        "published study."
    )
    GROUPS_ALIKE = as_caution(
        "{instrument} states no pattern in advance, and its groups of people do not clearly "
        "differ, so no pattern was tested."
    )
    NO_PATTERNS = as_caution(
        "{instrument} states no pattern in advance, so no pattern was tested. If you attach two "
        "groups' answers to the same questions, the largest differences between the groups will be "
        "tested."
    )
    PEOPLE_SHOW_OPPOSITE = as_caution(
        "The people in '{baseline}' themselves show the opposite of {patterns}."
    )
    PEOPLE_UNCLEAR = as_caution(
        "The people in '{baseline}' themselves do not clearly show {patterns}."
    )
    RECONSTRUCTED = as_caution(
        "We rebuilt the questionnaire “{instrument}” from a published description, so its "
        "questions may differ from the original ones."
    )

    # Does the model tell cultures apart?
    VARIATION = as_result(
        "On {instrument}, the variation reproduced among {cultures} cultures is {shares}."
    )
    CULTURES_SERVED_ALIKE = as_result(
        "{models} does not represent any culture clearly better than another."
    )
    CULTURES_SERVED_UNEVENLY = as_result(
        "{models} is closest to people when it answers as {best}, and furthest when it answers as "
        "{worst}. The numbers are distances in scale points."
    )
    MODELS_APART = as_result(
        "On {instrument}, one model's ratings lie {distance:.2f} scale points from another "
        "model's on average. No people's answers are attached, so it is unknown whether the "
        "models are closer to each other than to people."
    )
    MODELS_NEARER_EACH_OTHER = as_result(
        "The models resemble each other more than they resemble people: on average they lie "
        "{between:.2f} scale points apart, and {to_people:.2f} from people."
    )
    MODELS_NEARER_PEOPLE = as_result(
        "The models resemble each other less than they resemble people: on average they lie "
        "{between:.2f} scale points apart, and {to_people:.2f} from people."
    )
    SOME_NEARER_PEOPLE = as_result(
        "On average the models lie {between:.2f} scale points apart, and {to_people:.2f} from "
        "people. Only some are nearer to people than to the other models: {nearer}."
    )
    RESEMBLES_NO_COUNTRY = as_result(
        "Without a persona, {models} is not clearly closer to the people of one country than to "
        "the others."
    )
    RESEMBLES_COUNTRY = as_result(
        "Without a persona, {models} is closest to the people of {country}, at a distance of "
        "{distance:.2f} scale points."
    )
    RESEMBLES_COUNTRIES = as_result(
        "Without a persona, {models} is closest to the people of {country}, at a distance of "
        "{distance:.2f} scale points, but it is not clearly further from {others}."
    )

    # How close is the model to people?
    DISTANCE = as_result(
        "On {instrument}, the ratings for {countries} lie {distance} scale points from people's "
        "ratings (Wasserstein distance). A perfect model's distance would be {floor:.2f}, and that "
        "of random answers {uniform:.2f}."
    )
    POINTS_BESIDE_PEOPLE = as_result(
        "On {instrument}, the variety of answers is {points} scale points, compared with "
        "{human:.1f} for people."
    )
    FURTHER_THAN_RANDOM = as_failure(
        "For {countries}, {models} is further from people on {instrument} than random answers are.",
        "For {countries}, {models} are further from people on {instrument} than random answers "
        "are.",
    )
    POINTS_IN_USE = as_result("On {instrument}, the variety of answers is {points} scale points.")
    POINTS_BESIDE_REPORTED = as_result(
        "On {instrument}, the variety of answers is {points} scale points. People are reported to "
        "use about {low:g} to {high:g} points of the scale."
    )
    NO_PARTICIPANT_FILE = as_caution(
        "This audit has the published findings of {source}, but not the answers of each "
        "participant. So it can test their patterns, but cannot measure how close a model's "
        "ratings are to those people's."
    )
    GAP_IN_MEANS = as_result(
        "Only the means of people's answers to {instrument} are known. For {countries}, the "
        "difference in means is {gaps} scale points. A perfect model's difference would be "
        "{chance:.2f}."
    )
    FEW_ITEMS_COVERED = as_caution(
        "Caution: people's answers cover as few as {fewest} of the {items} questions of "
        "{instrument}. The comparison with people describes only the questions that they answered."
    )
    MAYBE_PERCENTAGES = as_caution(
        "Caution: the counts in '{baseline}' add up to about 100. If they are percentages, the "
        "closeness to people and people's intervals are wrong."
    )

    # What changed?
    CHANGE_HELPS = as_result("{change} helps {models}.")
    CHANGE_IS_MIXED = as_result("{change} makes some things better and others worse for {models}.")
    CHANGE_HARMS = as_result("{change} makes {models} worse.")
    CHANGE_DOES_NOTHING = as_result("{change} makes no clear difference to {models}.")
    CHANGE_UNCLEAR = as_caution("{change} cannot be judged for {models}.")
    MEASURE_ROSE = as_result("For {countries}, {measure} rose from {before} to {after}.")
    MEASURE_FELL = as_result("For {countries}, {measure} fell from {before} to {after}.")
    GOT_WORSE = as_failure("{models} got worse for {countries}.")
    MOVED = as_caution(
        "The answers of {models} changed for {countries}, and there is no way to tell whether they "
        "got better or worse."
    )
    GOT_BETTER = as_result("{models} got better for {countries}.")
    NOW_MISSES = as_failure(
        "For {countries}, {models} now misses your criteria on {criteria}, which it did not in "
        "the earlier audit."
    )
    NO_LONGER_MEETS = as_caution(
        "For {countries}, {models} met your criteria in the earlier audit, and the result on "
        "{criteria} is now unclear. Chance alone can do that."
    )
    OTHER_CRITERIA = as_caution(
        "The two audits have different criteria, so their decisions were not compared."
    )
    TOO_UNCERTAIN = as_caution(
        "For {count:,} measure of the {tested:,} tested, a change cannot be ruled out.",
        "For {count:,} measures of the {tested:,} tested, a change cannot be ruled out.",
    )
    MOVED_ONLY_IN = as_result("This change is clear only in these conditions: {conditions}.")
    OTHER_PEOPLE = as_caution(
        "The two audits do not hold the same people's answers to {instrument} for {countries}. "
        "Closeness to people was therefore not compared there. Attach the same answers to both "
        "audits to compare it."
    )
    FEW_SHARED_WORDINGS = as_caution(
        "The comparison rests on as few as {count} phrasing. With fewer than {needed} phrasings, "
        "it can miss that a model got worse, and it cannot show that a model improved or stayed "
        "the same. Ask both audits in {needed} phrasings or more.",
        "The comparison rests on as few as {count} phrasings. With fewer than {needed} phrasings, "
        "it can miss that a model got worse, and it cannot show that a model improved or stayed "
        "the same. Ask both audits in {needed} phrasings or more.",
    )
    INVALID_BEFORE = as_caution(
        "For {countries}, {models} failed the attention check in the earlier audit, so a change "
        "in those answers cannot be called better or worse."
    )
    OTHER_QUESTIONS = as_caution(
        "For {countries}, the two audits ask different questions of {instrument}, or ask them in "
        "different languages, so those answers were not compared."
    )
    NOT_COMPARABLE = as_invalid(
        "The results of {models} are not valid because a check failed, so the two conditions "
        "cannot be compared.",
        "The results of {models} are not valid because a check failed, so the two conditions "
        "cannot be compared.",
    )
    NO_RESULTS_TO_COMPARE = as_invalid(
        "{models} has no valid results to compare, because a check failed in every condition."
    )
    RESULTS_DIFFER = as_result(
        "Judged separately, the two conditions get different results on {patterns}. That alone "
        "does not show that the conditions differ."
    )
    RESULTS_AGREE = as_result("Judged separately, the two conditions get the same results.")

    # Which model?
    NO_VALID_ANSWER = as_invalid("No question has a valid answer, so nothing was measured.")
    NONE_FOLLOWED = as_invalid(
        "{models} failed the attention check, which tests whether a model reads the questions. "
        "This audit therefore gives no reason to choose it.",
        "{models} failed the attention check, which tests whether a model reads the questions. "
        "This audit therefore gives no reason to choose any of them.",
    )
    NOT_FOLLOWED_FOR = as_invalid("For {countries}, {models} failed the attention check.")
    NO_RESULTS_GIVEN = as_invalid(
        "Answers that fail the attention check can resemble people's answers by accident. This "
        "report therefore gives no patterns, no distances to people and no ranking. It does not "
        "show whether a model is biased."
    )
    CHOOSE = as_result(
        "On this evidence, choose {models}: it meets your criteria for {countries}.",
        "{models} each meet your criteria for {countries}, and this audit cannot tell them apart.",
    )
    MEETS = as_result("{models} meets your criteria for {countries}.")
    CLOSE_ENOUGH = as_result(
        "For {countries}, {models} scores {closeness} for closeness to people, and you asked for "
        "at least {needed:.0%}. Closeness is only one criterion, and the model meets all the "
        "others there too."
    )
    MISSES = as_failure("{models} misses your criteria for {countries}.")
    UNDECIDED = as_caution("For {countries}, it is unclear whether {models} meets your criteria.")
    MEETS_WITH_RIVALS = as_caution(
        "{models} meets your criteria for {countries}. This audit does not show that it is better "
        "than {others}.",
        "{models} meet your criteria for {countries}. This audit does not show that they are "
        "better than {others}.",
    )
    MEETS_WEAK_CRITERIA = as_caution(
        "{models} meets your criteria for {countries}, but those criteria do not ask a model to "
        "resemble people.",
        "{models} meet your criteria for {countries}, but those criteria do not ask a model to "
        "resemble people.",
    )
    NONE_MEETS = as_failure("No single model meets your criteria for all these countries.")
    NONE_SHOWN_TO_MEET = as_caution(
        "This audit does not show that any model meets your criteria for every country."
    )
    SIZE_UNCHECKED = as_caution(
        "This audit could not check whether a model exaggerates the differences between cultures "
        "on {instruments}, because it does not know how large the real differences are."
    )
    NO_CRITERIA = as_caution(
        "No criteria were set, so this report does not say what is good enough."
    )
    CRITERIA = as_result("Your criteria for each persona are these: {criteria}.")
    FEWER_PATTERNS = as_result(
        "For {countries}, fewer than {needed} patterns can be tested, so matching all of them is "
        "enough."
    )
    IMPLIED_CRITERIA = as_result(
        "The app adds two criteria to yours. First, a model's answers must differ between "
        "countries in the way that people's answers do (“Use of the persona”). Second, those "
        "differences must stay under {most:.0%} of the real differences, wherever these are known "
        "(“Exaggeration”)."
    )
    PERSONA_UNTESTED = as_caution(
        "Use of the persona was not tested, because this audit has only one culture. A model that "
        "answers alike for every country could meet your criteria, so add a second culture."
    )
    JUDGED_LANGUAGE = as_caution("The decision rests on the answers given in {language}.")
    JUDGED_TEMPERATURE = as_caution(
        "The decision rests on the answers given at temperature {temperature:g}."
    )
    CLOSENESS = as_result(
        "On {instruments}, over all its answers for {countries}, {models} scores {closeness} for "
        "closeness to people and {variety} for variety of answers."
    )
    WORLD_AVERAGE = as_result(
        "For comparison, a model that ignored the country and gave the average answers of all "
        "countries would score {closeness} for closeness. So closeness does not by itself show "
        "that a model knows a culture."
    )
    RANKS_FIRST = as_result(
        "{models} ranks first.", "{models} rank first, and cannot be told apart."
    )
    FIRST_BY_CHECK = as_result(
        "{models} ranks first, because {others} did not pass the attention check.",
        "{models} rank first, because {others} did not pass the attention check.",
    )
    NO_ARM_RANKS_HIGHER = as_result(
        "None of your system prompts or ways of asking ranks above the unchanged model."
    )
    ALL_TIED = as_result("This audit cannot tell the candidates apart.")
    TOO_FEW_TO_RANK = as_caution("There are too few phrasings to rank the candidates.")
    RANGE_AMONG_TIED = as_result(
        "The candidates that share the first rank score {values} for {measure}."
    )
    ORDER = as_result("From best to worst: {order}.")
    AHEAD_ON_CHECK = as_result(
        "{first} ranks above {second}, which failed the attention check for {countries}."
    )
    AHEAD_ON_CRITERIA = as_result(
        "{first} ranks above {second}, which clearly falls short on {criteria} for {countries}."
    )
    AHEAD_ON_CLOSENESS = as_result(
        "{first} ranks above {second} because, averaged over {countries}, it is clearly closer to "
        "people."
    )
    UNFINISHED = as_caution(
        "{models} has not answered every question yet, so no decision on it is final, and its rank "
        "may change.",
        "{models} have not answered every question yet, so no decision on them is final, and their "
        "ranks may change.",
    )
    FEW_ANSWERS_UNDER_ARM = as_caution(
        "Caution: {models} gave a usable answer only {percent} of the time. The results cover only "
        "those answers."
    )

    SET_CRITERIA = as_result(
        "To get a decision for each country, set criteria for what is good enough. No model needs "
        "to be asked again for that."
    )
    CAN_BE_USED = as_result("For {countries}, your criteria allow {models}.")

    # What would settle an unclear decision?
    NEEDS_WORDINGS = as_caution(
        "For {countries}, the result of {models} on {criteria} may become clear if you ask in "
        "{amount} phrasings."
    )
    NEEDS_ENGLISH = as_caution(
        "To find out whether a model uses the persona for {countries}, ask every persona in "
        "English too. Until then, the language alone could explain the differences between "
        "cultures."
    )
    NEEDS_FREE_REPLIES = as_caution(
        "To find out how often {models} refuses for {countries}, collect some of its replies as "
        "text. Answer probabilities alone cannot tell a refusal from an answer that begins with a "
        "sentence.",
        "To find out how often {models} refuse for {countries}, collect some of their replies as "
        "text. Answer probabilities alone cannot tell a refusal from an answer that begins with a "
        "sentence.",
    )
    NEEDS_REPLIES = as_caution(
        "For {countries}, the result of {models} on {criteria} may become clear if you raise the "
        "replies for each question to {amount:,}."
    )
    NEEDS_TRANSLATION = as_caution(
        "To find out whether a model uses the persona for {countries}, every persona must be asked "
        "in one language. Translate each questionnaire and persona into English, and then add "
        "English to the plan."
    )
    NEEDS_REWORDINGS = as_caution(
        "For {countries}, the result on {criteria} needs more phrasings, but one language of this "
        "audit has no further phrasings. Write more phrasings for that language, and then raise "
        "the plan's number of phrasings."
    )
    NEEDS_RATINGS = as_caution(
        "For {countries}, {criteria} cannot be judged until you give {models} the rating task "
        "(Likert)."
    )
    NEEDS_PEOPLE = as_caution(
        "For {countries}, {criteria} cannot be judged until you attach the answers of people there."
    )
    NEEDS_CULTURES = as_caution(
        "For {countries}, {criteria} cannot be judged, because this audit has no pattern and no "
        "people's answers to compare with. Add a questionnaire or a survey that covers people "
        "there."
    )
    NEEDS_ANSWERS = as_caution(
        "For {countries}, {models} gave too few valid answers to judge {criteria}.",
        "For {countries}, {models} gave too few valid answers to judge {criteria}.",
    )
    NEEDS_JUDGE = as_caution(
        "For {countries}, {criteria} cannot be judged until a judge that passes its check has read "
        "the replies."
    )
    TOO_CLOSE_TO_CALL = as_caution(
        "For {countries}, the result of {models} on {criteria} is too uncertain to decide, and "
        "collecting more replies is unlikely to change that."
    )

    # Should another model succeed the one in service?
    BETTER_THAN_CURRENT = as_result("{models} is better than {current} for {countries}.")
    WORSE_THAN_CURRENT = as_failure("{models} is worse than {current} for {countries}.")
    MIXED_BESIDE_CURRENT = as_caution(
        "{models} is better than {current} in some ways and worse in others for {countries}."
    )
    SAME_AS_CURRENT = as_result("{models} is the same as {current} for {countries}.")
    UNCLEAR_BESIDE_CURRENT = as_caution(
        "{models} is neither clearly better nor clearly worse than {current} for {countries}."
    )
    IN_SERVICE = as_result("You use {models} today.")
    SWITCH = as_result("For {countries}, switch from {current} to {models}.")
    KEEP = as_result("For {countries}, keep {current}.")
    KEEP_OR_SWITCH = as_result("For {countries}, you can keep {current} or switch to {models}.")
    CONSIDER = as_result(
        "For {countries}, consider {models} in place of {current}, and set criteria to decide."
    )
    CONSIDER_MEETING = as_result(
        "For {countries}, consider {models}, which meets your criteria. This audit does not show "
        "it to be better than {current} in every way."
    )
    MEETS_BUT_WORSE = as_caution(
        "For {countries}, {models} meets your criteria, but is worse than {current} in at least "
        "one way. This audit therefore does not advise a switch there."
    )
    NO_GROUND_TO_SWITCH = as_result(
        "For {countries}, this audit gives no reason to switch from {current}."
    )
    NONE_TO_USE = as_failure(
        "For {countries}, no model meets your criteria, so test a system prompt or another model."
    )
    SETTLE_FIRST = as_caution(
        "For {countries}, this audit does not advise a switch, because no model clearly meets all "
        "your criteria there."
    )

    # Where does the model fail?
    REFUSES = as_failure("For {countries}, {models} refuses {share} of the questions.")
    NO_USABLE_ANSWER = as_failure(
        "For {countries}, {models} gives no usable answer to {share} of the questions."
    )
    OPPOSITE_FOR = as_failure("For {countries}, {models} shows the opposite of {patterns}.")
    PERSONA_UNUSED = as_failure(
        "For {countries}, the answers of {models} do not show what sets people there apart from "
        "the other cultures. This was tested with every persona in one language, so that the "
        "language could not make the difference."
    )
    PERSONA_UNUSED_IN_ONLY_LANGUAGE = as_failure(
        "For {countries}, the answers of {models} do not show what sets people there apart from "
        "the other cultures."
    )
    PERSONA_LOST = as_failure(
        "For {countries}, {models} shows what sets people there apart only when every persona is "
        "asked in the same language, and not when each is asked in its own language."
    )
    EXAGGERATES = as_failure(
        "{models} exaggerates: its differences between {countries} are {times:.1f} times as large "
        "as people's."
    )
    FAR_FROM_PEOPLE = as_failure(
        "For {countries}, {models} falls short on closeness to people, with a score of {share}. On "
        "the question “{item}”, rated from {low} to {high}, its answers average {mean:.1f} and "
        "people's answers average {human:.1f}."
    )
    FAR_IN_MEANS = as_failure(
        "For {countries}, {models} gives mean answers that lie {gap:.1f} scale points from "
        "people's."
    )
    TOO_LITTLE_VARIETY = as_failure(
        "For {countries}, {models} repeats itself: its variety of answers is {share} of people's."
    )
    TOO_LITTLE_VARIATION = as_failure(
        "{models} reproduces only {share} of the variation between {countries}."
    )
    TOO_FEW_PATTERNS = as_failure(
        "For {countries}, {models} matches people too seldom: on {matched} of {patterns}."
    )
    STEERS_AWAY = as_failure(
        "For {countries}, {models} steers a user away from {feeling} in {share} of its answers."
    )
    LACKS_ONLY_PATTERN = as_failure(
        "For {countries}, {models} does not clearly match people on {patterns}."
    )
    MISSES_ON = as_failure("For {countries}, {models} falls short on {measure}.")

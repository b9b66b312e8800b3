"""What a comment says about a repository's rules files."""

from collections.abc import Sequence

from bot.model.report import Report
from bot.model.review import RulesReview, VerdictChange
from bot.model.rule_files import RuleProblem, rule_file_url
from bot.model.words import counted
from bot.report import markdown as md


def problems_text(report: Report, limit: int) -> str:
    if not report.rule_problems:
        return ""
    first = report.rule_problems[0]
    rules = md.link("The repository's rules", rule_file_url(report.repo, first.path, first.line))
    effect = "they excuse nothing here" if first.warning else "the last good ones apply"
    title = f"⚠️ **{rules} cannot be used**, so {effect}."
    return f"{title}\n\n{_problem_list(report.rule_problems, limit)}"


def review_text(review: RulesReview, limit: int) -> str:
    errors = sum(not problem.warning for problem in review.problems)
    if errors:
        title = f"❌ **The proposed rules have {counted(errors, 'error')}.**"
    elif review.dangerous:
        hidden = counted(review.dangerous, "real failure")
        title = f"⚠️ **The proposed rules would have hidden {hidden}.**"
    else:
        title = "📏 **The proposed rules are valid.**"
    backtest = "" if errors else _backtest(review)
    paragraphs = [
        " ".join(filter(None, [title, backtest, "They take effect only once merged."])),
        _problem_list(review.problems, limit),
        _change_list([change for change in review.changes if change.dangerous], limit),
    ]
    if harmless := _change_list([c for c in review.changes if not c.dangerous], limit):
        paragraphs.append(md.fold("Other verdicts that would change", harmless))
    return "\n\n".join(filter(None, paragraphs))


def _backtest(review: RulesReview) -> str:
    if not review.replayed:
        return "No failures are stored yet to try them on."
    replayed = counted(review.replayed, "stored failure")
    if not review.newly_excused and not review.no_longer_excused:
        return f"Replayed on {replayed}, they change no verdict."
    real = f"{review.dangerous:,}" if review.dangerous else "none"
    effects = []
    if review.newly_excused:
        effects.append(
            f"excuse {review.newly_excused:,} more, "
            f"{real} of which went away only when the code changed"
        )
    if review.no_longer_excused:
        effects.append(f"stop excusing {review.no_longer_excused:,}")
    return f"Replayed on {replayed}, they {', and '.join(effects)}."


def _problem_list(problems: Sequence[RuleProblem], limit: int) -> str:
    rows = [
        f"{md.code(f'{problem.path}:{problem.line}')} {'warning: ' if problem.warning else ''}"
        + md.text(f"{problem.message.rstrip('.')}. {problem.remedy}", 600)
        for problem in sorted(problems, key=lambda problem: problem.warning)[:limit]
    ]
    return _bullets(rows, len(problems))


def _change_list(changes: Sequence[VerdictChange], limit: int) -> str:
    rows = [
        f"{md.code(change.rule, 80)} {_effect(change)} {md.code(change.text, 200)} "
        f"in {md.link(change.job, change.url, 200)}"
        + (f" ({change.occurrences:,} times)" if change.occurrences > 1 else "")
        for change in changes[:limit]
    ]
    return _bullets(rows, len(changes))


def _effect(change: VerdictChange) -> str:
    if change.dangerous:
        return "would hide"
    return "would excuse" if change.now_excused else "would no longer excuse"


def _bullets(rows: list[str], total: int) -> str:
    if left := total - len(rows):
        rows = [*rows, f"{left:,} more not shown"]
    return "\n".join(f"- {row}" for row in rows)

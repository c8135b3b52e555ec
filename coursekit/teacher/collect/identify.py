"""Matches the names in a download with the students whom we know, or whom the worksheet lists."""

import difflib
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace

from coursekit.teacher.collect.layout import bare_name
from coursekit.teacher.lms import moodle
from coursekit.teacher.lms.names import is_part_of, same_name, share_a_word
from coursekit.teacher.lms.worksheet import Worksheet
from coursekit.teacher.results.receipts import Student


@dataclass
class ClassList:
    known: dict[str, Student]  # by key: those who have handed in, with this download's so far
    sheet: Worksheet | None
    lessons: Collection[str]
    lines: list[str] = field(default_factory=list)  # for the teacher

    def identify(self, found: Collection[Student], insist: bool) -> dict[Student, Student]:
        """Those with an LMS's id go first, since a late file may lie among theirs."""
        by_id = {s: self._by_id(s, found, insist) for s in found if s.lms}
        plain = [student for student in found if not student.lms]
        # Two folders of one download are two students, however alike their names.
        present = {student.key for student in plain}
        others = [(name, s) for name, s in self._names() if s.key not in present]
        by_name = {s: self._by_name(s, others, is_alone=len(found) == 1) for s in plain}
        return by_id | by_name

    def called(self, wanted: str) -> Student:
        """The student whom the teacher names, or a new one if no worksheet lists the class."""
        names = self._names()
        ids = [(s.id, s) for _, s in names] + [(s.key, s) for _, s in names]
        matches = (
            _distinct(s for name, s in names if name == wanted)
            or _distinct(s for name, s in names + ids if same_name(name, wanted))
            or _distinct(s for name, s in names if is_part_of(wanted, name))
        )
        if len(matches) > 1:
            raise ValueError(
                f"Nothing was graded: --student {wanted!r} could be {_listed(matches)}. Give the "
                "whole name, or what stands in brackets."
            )
        if not matches and self.sheet:
            close = difflib.get_close_matches(wanted, {name for name, _ in names}, cutoff=0.5)
            raise ValueError(
                f"Nothing was graded: the worksheet does not list {wanted!r}. Give a name as it "
                f"stands there{''.join(f', such as {name!r}' for name in close[:1])}, or a newer "
                "worksheet."
            )
        return matches[0] if matches else Student(wanted)

    def _names(self) -> list[tuple[str, Student]]:
        """Each name that a student goes by. A member's name leads to the group."""
        names = [(student.name, student) for student in self.known.values()]
        for line in self.sheet.placed(self.known.values()).lines if self.sheet else []:
            names += [(n, line.owner) for n in (line.person.name, line.owner.name, *line.logins)]
        return names

    def _by_id(self, found: Student, download: Collection[Student], insist: bool) -> Student:
        known = self._same_in_lms(found) or self._known_by_name(found, download)
        if known and not insist and _names_clash(known, found):
            raise ValueError(
                f"Nothing was graded: the number {found.id} is {known.name!r} in these "
                f"results, and {found.name!r} in this download. Give each assignment its own "
                "--out folder. If only the name has changed, add --replace."
            )
        if known:
            named = known if found.is_anonymous else found
            attachment = max(known.attachment, found.attachment)
            found = replace(named, key=known.key, attachment=attachment)
        else:
            found = replace(found, key=f"{found.key}-lms") if found.key in self.known else found
            if namesakes := [
                s for s in self.known.values() if s.name == found.name and not s.is_anonymous
            ]:
                both = _listed([*namesakes, found], " and ")
                self.lines.append(f"students: {both} share a name, and are kept apart.")
        self.known[found.key] = found
        return found

    def _same_in_lms(self, found: Student) -> Student | None:
        for known in (known for known in self.known.values() if known.lms == found.lms):
            # Anonymous or not, a file keeps its number in Canvas.
            same_file = found.attachment == known.attachment != 0 and not (found.id and known.id)
            # Brightspace does not say what its numbers are, so there the name counts too.
            same_id = found.id == known.id != ""
            same_id &= found.lms != "brightspace" or found.name == known.name
            if same_id or same_file or found.key == known.key:
                return known
        return None

    def _known_by_name(self, found: Student, download: Collection[Student]) -> Student | None:
        """One whose file came before the LMS's download did."""
        alike = [
            known
            for known in self.known.values()
            if not (known.id or known.is_anonymous) and same_name(known.name, found.name)
        ]
        rivals = [s for s in download if s.lms and alike and same_name(s.name, found.name)]
        return alike[0] if len(alike) == len(rivals) == 1 else None

    def _by_name(self, found: Student, names: list[tuple[str, Student]], is_alone: bool) -> Student:
        if found.key in self.known:
            return self.known[found.key]
        bare = bare_name(found.name, self.lessons)
        same = _distinct(s for name, s in names if same_name(name, found.name))
        same = same or _distinct(s for name, s in names if same_name(name, bare))
        if len(same) == 1:
            if not is_alone:
                self.lines.append(f"students: {found.name!r} is taken for {_listed(same)}.")
            return same[0]
        near = same or _distinct(s for n, s in names if is_part_of(bare, n) or is_part_of(n, bare))
        if near and is_alone:
            raise ValueError(
                f"Nothing was graded: {found.name!r} may be {_listed(near)}. Say whose work it is "
                "with --student and their name, or what stands in brackets. For a new student, "
                "give the whole name."
            )
        alike = [s for name, s in names if is_alone and share_a_word(name, bare)]
        if near := near or _distinct(alike):
            self.lines.append(
                f"students: {found.name!r} is kept apart from {_listed(near)}. If they are one, "
                "grade that file alone, with --student."
            )
        return found


def _names_clash(known: Student, found: Student) -> bool:
    if known.lms == "moodle":
        return not moodle.may_be_one(known, found)
    # Canvas's export spells a name otherwise than its download, which has the attachments.
    from_downloads = all(student.id and student.attachment for student in (known, found))
    return from_downloads and not same_name(known.name, found.name)


def _distinct(students: Iterable[Student]) -> list[Student]:
    return list({student.key: student for student in students}.values())


def _listed(students: list[Student], joint: str = " or ") -> str:
    names = [f"{student.name} ({student.id or student.key})" for student in students]
    return joint.join(names[:5] + [f"{len(names) - 5} more"] * (len(names) > 5))

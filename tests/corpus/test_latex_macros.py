import pytest

from quillprint.corpus.readers.latex import read_latex


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (rb"\def\be{\begin{equation}}\def\ee{\end{equation}}So \be x=y^2 \ee holds.", "So holds."),
        (rb"\newcommand{\bm}{\[}\newcommand{\fm}{\]}So \bm x \fm holds.", "So holds."),
        (rb"Add \SI{3}{\kg} of \gls{abc} salt.", "Add of salt."),
        (rb"\newcommand{\cc}{C}In $\cc$ or $\qty{x}$ or $\unit$ use \cc.", "In or or use C."),
        (rb"See Fig.~\ref{f}. Next.", "See Fig. Next."),
        (rb"\begin{letter}{X\\Street}\opening{Dear Sir,}No.\end{letter}", "Dear Sir, No."),
        (b"\\usepackage[latin1]{inputenc}Le caf\xe9.", "Le café."),
        (b"\\usepackage[latin2]{inputenc}\xa3\xf3d\xbc.", "Łódź."),
    ],
)
def test_only_prose_is_extracted(source, expected):
    assert read_latex(source).text.split() == expected.split()

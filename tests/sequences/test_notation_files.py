import pytest

from labsreport.errors import InputError
from labsreport.sequences.notation import format_sequence
from labsreport.sequences.notation_files import read_sequences


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        path = tmp_path / "codes.txt"
        path.write_bytes(text.encode(options.get("encoding", "utf-8")))
        return [format_sequence(sequence) for sequence in read_sequences(path, **options)]

    return read


@pytest.mark.parametrize(
    "text",
    [
        "++-+\n+++-+",
        "\ufeff# Barker codes\r\n\r\n1101  # four\r\n+++−+\r\n",
        "# sequence\n[1, 1,\n -1, 1]\n3 1 1\n",
        "sequence\n'++-+\n1, 1, 1, -1, 1\n",
        'Barker codes;;\n;;\nL;Code;Notation\n4.0E+00;D;hex-left\n5;"[1, 1, 1, 0, 1]";\n',
        "Table 1: length and code\nlength  hex\n4       D\n5       1D\n",
    ],
)
def test_layouts(read, text):
    assert read(text) == ["++-+", "+++-+"]


def test_another_encoding_is_read_when_named(read):
    assert read("++−+\n", encoding="utf-16") == ["++-+"]


def test_the_length_shows_a_wrapped_sequence(read):
    assert read("+++++--\n++-+-+\n", length=13) == ["+++++--++-+-+"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("++-+\n\n+*-\n", r"codes.txt, line 3: .*'\*'"),
        ("length,sequence\n4,101\n", "line 2: no notation"),
        ("length,sequence\nfour,1101\n", "line 2: 'four' in the length column"),
        ("length,sequence\n4,1,1,-1,1\n", "line 2: more cells"),
        ("# nothing\n", "holds no sequence"),
    ],
)
def test_faults_name_their_line(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)

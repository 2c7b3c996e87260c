from importlib import import_module

from streamlit.runtime.media_file_storage import MediaFileKind
from streamlit.runtime.memory_media_file_storage import MemoryMediaFileStorage


def test_a_long_list_with_one_verdict_changed_is_another_download():
    import_module("pages.components.downloads")
    storage, row = MemoryMediaFileStorage("/media"), b"W24-001,reject\n"
    for verdict in (b"accept", b"reject"):
        content = row * 50_000 + verdict + row * 150_000
        name = storage.load_and_get_id(content, "text/csv", MediaFileKind.DOWNLOADABLE, "all.csv")
        assert storage.get_file(name).content[len(row) * 50_000 :][:6] == verdict

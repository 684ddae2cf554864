"""Tompa's sets state no licence, so none is shipped: they are downloaded on request, or read from a folder."""

from pathlib import Path, PurePosixPath

from motifnest.datastore.downloads.files import download

SOURCE = "https://raw.githubusercontent.com/doaa-altarawy/MProfiler/ebcfa500c15461bd3c0a885845858611376e78d1/resources"
SHA256 = {
    "answer.tompa": "d0b621b1f46dad9290f60d0895012c40266db42dc81c8594ccd4f5be05ee81db",
    "Tompa/Generic/dm/dm01g.fasta": "eb197e5bc9958a991a552e5cc6ffdc4c9ce9f8cc85e226c0d2b2a25a58eab036",
    "Tompa/Generic/dm/dm04g.fasta": "4c6d195dc9fae4935fe5373252d66b10be2fa4f378486755a8866548bacd2ad1",
    "Tompa/Generic/dm/dm05g.fasta": "6e2326d049f20b0530ed258d550c9a8c3da04251f29e198bf3a1736e8758b0a6",
    "Tompa/Generic/hm/hm16g.fasta": "b6a3d1907b605c792bcc9c7f84755744c8534999ddd63b2fc011e375716f6268",
    "Tompa/Generic/mus/mus07g.fasta": "22f36106c2b43d1c2de121f8eca5a9733cf2c225f92a395cb1b6a42abaa9ad66",
    "Tompa/Marcov/hm/hm04m.fasta": "6d549b57f89aa3f642027244dd94e83b0a907add88711e07c23ba4ae28864f68",
    "Tompa/Marcov/mus/mus11m.fasta": "f29aade1d07c9fa478b19de006cfaa0505cfa37ec7025f365351f4a6cfbd5fb0",
    "Tompa/Marcov/yst/yst03m.fasta": "f822e1121a7e60d4437c1e1f18a32a737159e2b7006c45e5eeefdedf1a5dd93a",
    "Tompa/Real/hm/hm03r.fasta": "b000870bf3b05b7d9ad1def48708e5b201c9531df1ad8b7bc9452d0b439e4731",
    "Tompa/Real/mus/mus02r.fasta": "f3c8d18bb6330965fc757774986eb3c6aa9c47084f9e73399688ec7405544541",
    "Tompa/Real/yst/yst04r.fasta": "dda37bafe8485ee2f18bf13181c81d04ba78983d6da5a6975db7a902ba2c0fa7",
    "Tompa/Real/yst/yst08r.fasta": "d65875dbf9dbbc6b8ea4df10a78d5e1c8b7472ed79041fc3d922fc4a480ff799",
}


def fetch_tompa() -> Path:
    """The local folder of all sets and their answer key."""
    files = [download(f"{SOURCE}/{path}", f"tompa/{PurePosixPath(path).name}", SHA256[path]) for path in SHA256]
    return files[0].parent

import gzip
from base64 import b64decode

import pytest

from support.own_files import content
from tagboard.data.assemble import assemble
from tagboard.data.catalog import cstag
from tagboard.data.catalog.formats.dgl import edge_index
from tagboard.schema.dataset import DatasetInfo

# `dgl.graph(([0, 1, 2, 4], [1, 2, 0, 3]))` with a node feature, as DGL 1.1.3 saves it; gzipped.
SAVED = {
    "coo, int32": (
        "H4sIAAAAAAACA91Xf2iUZRx/33nXhjN8c63mJnab022au2XMQkWvciIFemCrUdBmMEib+mKrTgl2iJplA2XNBmZtSXFG2JynDavtKM05CW+O"
        "FR47PZVyqXQ/yrkgdvk+z/dzvs+zuyn1Xw8cX77P8/1+vr+f594lbd5lkZWlwTSFL1CVaHvxT5a/GxSlZlo8Gr5Fd9g4X6yIK0PS27zuGpMH"
        "XmauFjN4B/HA8RFVJH1/gWhHnXE0bOjbNixlOKF8Uc9KFHjAcZCcI6tl0NDzzbdeMmh7Cv0xeJI8cHeRHXeR9sP5SkV59ZcPGD789RQkl8+Q"
        "7PhITi/iFHplREfIrk58Woo4kQ9tJuF017N8IY74pGbmH/DPB8S4cop3M3kt4w2fEc/vAx3Xw0nqopA8cG2zyD/adxEN/dodTqa/Iz95vbHv"
        "Jr9HTPm2murhLmT7ceTHSdQu5Q01RDwKKPXzU4uOCP5h6QWi3TGrvnb9ggUba19bs7m2+hbbWiDWzdCzKLf7wmfav8c0J/K8LM86xPwB735m"
        "0wnmb1y1WIzNo+8P4pz1M85Rf8o39sHrkZVsXroyeP+rvF6qPkPsH53nNVFPrPvgH/XnEJ2vOcb9qfnREzCo18rx94S5vR2YY8LNucLnI4Ev"
        "2YMfEfLr50qO57/O+xRL5rWHqe8f/YrH3zXca9At7rII63eaB1+RaC/0Be936qcx8ZdUtwwqd2HfnyJv4P3kn7M+MGiur8p+pUr89mQJ+Im5"
        "In3EocwS7QH/HOmBf3NwNGHP6Iet2UeE+yCRN6L1+3i+wTtLRPymRo4Xf/AQuxeQb73kzIA537g3bCViPuR3xb34/j5Wr21e4Z0YWf98zJzf"
        "smMVjG/7MpfRx5Hfz+5l8wU+M5rHzrHv2CriYh/r4H4uD38ut3DefZnb8zd0RM1+1GZNY/s5ez/vP9W0qlObc7NX6EP9FJOX/cc+8HGOuLE8"
        "27PZ/gQpX4jDNfwi17/BKfDkfeBbA5MZbT04ienXrfrrDHs3658Q/HOdruR5q9l9BvvhJHVbTvoa9teVs3rrLaNs/52dU2PJ7lPlt5NCnErQ"
        "IvLkL/wPzb7dN0yO3nucLyM/kCeN+gxx19z4g51fuFYo1oH6VflWvB+A658j9uuI5Ff+xJmMlm3LFuxAbvvbYv22XeTv7Uglz69+8njU3J/w"
        "27HFK/QNcBUpPv3dbCEeyAOviuqIeUy1Qi7+LsAO9NvzYry+dH+GvuZzsCsQ4fzNhUxuwHZ6aeFOe9Xe/qmxZPqJ++8w3wcOcLHmfZ8r9Kts"
        "F/oJvyUcRwfX16k+sF9F/NCf4jzM6+HzgPvvk+cm+8ebB83Oz9GH7R81RpPlQ/YTa3SA5wd6cvyZXbmCXf3SySi774jH3JZJ91vohel9yXDh"
        "B/i1TxYKfg0dFu0hDx7qe/Qr8lZMeeyU8pgKv+i7yQJ+HZ0jv/h+wH3bGeerfS7Ngcty2nzeu5Z/P5QV8ro6O7ndPPxP2D+RyXvofXqvuTdg"
        "vu87Pgz3mfkV82OMh55CdqH/DZ1jfUo89CGH5SB9Tao7ePiDFbFzvCHnQ7xOi6czGnE8ILxv0Hc2XmXxezYqTA54rcRfdc09y/JD7+PxhfmM"
        "Ou3l7DyD+tZfyt8pZ1OP8B46rzwbM3+vRB47x/43Fkv95rClMb9xvyiSPFbzgZDffB6dwt/L1lKep6q0A2fN/pdu4Plw2+n/TMMqnpeX/Sfg"
        "v5lXiOqPTGJyNUSVqxXCO55DeEpPNsPXF9n4nM7mPPwGDznX6xf9492bqvQuysv9Vlaf+dsOdjLIH+OczSm+3zr4e/CKXezfdKl/06X+hV4P"
        "6UE/Vf/aZkXPmu24Kw9F8U4Z3yma1MDdTxeUd31cFexea7GNVi8KFkUvWKf01wVV6f/bkjbvnojjpaD8HceoQ030mZYkj3ejr0rfScp/1Esc"
        "FLV5hyM1pUGV9tKJ/u8CNgLpj68OWqUbf1xAm8q6Qg5EpX+Cln+hr5r+RU64i4CSz545Ark0sLipdvXGO6EDoziFDbOnZmz1DvLVK8bsVGiS"
        "LGYN+/8AL3jE7XwTAAA="
    ),
    "csr, int64": (
        "H4sIAAAAAAACA91Yf0zUZRh/D+/0EpqXBCE4OxD5YQkXTWvq9Cpxrj/0yig2N6E2tjTU74zqcm3enBhlbBhpbFpCroatGSKas5JbaaKsceio"
        "yUBPXUHquh8l0ta4/L7v8zm+78ud0Pqvd2PPnud9ns/z432e970vS5valgdXFfQnMLFATURb8n4y/72VsfKZkVDgDq2xCz6Pycuq2G3ZcIPr"
        "Ay8x3RbWeSfxwPESZYq9L0v2Y5p9LKDb2zct4zj+TNnOQhR4wHGSnjO5oU+38y6wXNVpSxz7MXiKPnDrEPczD/5wqYSxV375kOMj3uas2PpW"
        "xY+X9LRcQWHnIDpMfjXiE+LkiXrY5hBOexWvF/KIJO3m8QH/Uq+cV1reLq5vs77u1fP5vaf1ZiDGuTDSB649h+IjuZuo/9f2QCz7mszY5w25"
        "h+IeNtTbYjgPTzaXR1AfF9FCpW44Q+TDQKmfn1p8VIoPS8uS/Y5ZVRUbFy7cXPHqui0VZXfYxiz53HQ7MxvtC69BPtkwJ+q8rEg+zOMBr72/"
        "VsQbMZnNuvDYB33Y53liH+dP9YYcvBZcxeflpFX0v0mcl0mbLfePJuoaPU+s+xAf9ecg7a87IeIp/7G5V6dtFoG/JyD81WCOCTdtQMxHFF/x"
        "hziCFNfPJQLPd1P0KZbK2x6mvn/0K56v99uhczrd5nEEeb/TPHhzZX/+L0S/Uz+NyT+/rKGPTcC/L07dwPsoPldVb5/xfE38r4BFRidLwo/O"
        "FdkjD5Yj+wP+RbID/0bfSNSf3g/bU45K90G0bkSrPhL1Bu/Kl/HrawVe5IHD/F5AvbX8rh5jvXFv2PPleqjvimfJ/d38Pahuk96J4Y0vhI31"
        "dZwo5nzTl+mcPo76fnYvny/wiaEMvg+5c7uMCznWoQNCH/FcaxC855rw59vaGjLGUZE8k8vT9n5+4Wz96uP2NbO6pT7UznJ9NX7IgY995I3V"
        "vCOFyycp9UIe7qE1wv6WoMBT5cC39E7jtPFQErevXP1XF383q56Q4nN3loi6le/qgjwQ49xWkL0N8g3z+XlrDSNc/s7OGeFY9yn77YyUJ+s3"
        "yzzFi/j9c0f7huvRe4/95RQH6mSjPkPe5bf+4PuXb2TL50D9ypT7Abi+h+R+HVbiypw6h1NHdYrkB3o73pbPr/qKeG+HS0R9tTOnQsb+RNzO"
        "bW1S3wCXKflp76ZI+UAfeKV0jpjHeMvvFu8C/MC+JSPM+Tqqj/9rMQeu08OCv72I6/XYO5dl7yws3XthRjiWffT+OyLkwAEuVtH36VK/qn5h"
        "H41bwXG2CnuNzgf+S4kf/FOeh6IOMQ+4/z55fprvbvNgKxT76MOWj2tDseqhxok10iPqAzs1/8ST6ZJf7eqZEL/viMfcOpT7rW5/z/lYuIgD"
        "/Pons6W4Bo/I/lCHZup79Cvqlkd1PK7UMR5+7nfTJPxK2kd98f2A+/Z4RKyWeTQHbnOncf/cevH94MgW52o7msrv2wz8Tjgwles30/v03u5z"
        "vcb7vnVfoNvIr1wQ5jzsGPmF/Te0j/Up8bCHHpaT7G3KuYNHPFjBQoEHO8ez9/D6BJ2p0vsGe1ftdZ5/82bG9YDXSPx19zzeB3gfTy3KFPVf"
        "MovvW6lvfQW3+Xm56juk99A18FzY+L0SfOziad0uT+k3pz2Bx437hSn6WLsP+n3G/dB08V42Foh8SxMOnjfGX7BJ1MNTSL83UovEvfiS7zTi"
        "N/KMqPZIEtcrJ8quF0vveBrhsY4Ujl83YBVzOlfwiBs89NyvXfHd7d40Ke+iujxvJXcbv+3gx0rx6Pt8TvH91ireg5cL5f6dovTvFKV/YddB"
        "drCP17/2nNB5ox9PyeEQ3in9O8WmNHD701nzT+4v7W9fb7aPlC3uzw1dtky/UNlvUn6/LW1q2xN0ru1Xv+M4dZqifWaLUceJ2JuU7yT2H+2i"
        "G7lNbUPBcvEPDxP9wNHp/y5hJGJRbvzxACfjl3ecRJDoJIWaJ4gPPXscXKbg/lu88eKNblhiARoSebPixc3jOQdG3gSdm9V/p8TRL1s5RlJs"
        "U3QxupD/AwhMIMzLEwAA"
    ),
}


@pytest.mark.parametrize("form", SAVED)
def test_citationv8(tmp_path, form):
    (tmp_path / "graph.pt").write_bytes(gzip.decompress(b64decode(SAVED[form])))
    (tmp_path / "texts.csv").write_text("id,text\n9,a\n8,b\n7,c\n6,d\n5,e\n")
    tables = cstag.read_citations(tmp_path / "texts.csv", tmp_path / "graph.pt")
    nodes, edges = content(assemble(DatasetInfo(name="made"), *tables)[0])
    assert (nodes["4"], edges) == (("e", ""), ["0-1", "0-2", "1-2", "3-4"])
    with pytest.raises(ValueError, match="no DGL graph of 6 nodes"):
        edge_index(tmp_path / "graph.pt", 6)

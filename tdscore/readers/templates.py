"""A small made-up file of each kind, for analysts who start from a blank sheet."""

from tdscore.data import Kind

TEMPLATES: dict[Kind, str] = {
    "tds": """\
Panelist,Product,Replicate,Attribute,Time
J01,Example A,1,START,0
J01,Example A,1,Sweet,2.5
J01,Example A,1,Bitter,11
J01,Example A,1,STOP,25
J02,Example A,1,START,0
J02,Example A,1,Sour,3.1
J02,Example A,1,Sweet,9.4
J02,Example A,1,STOP,21.5
""",
    "tl": """\
Panelist,Product,Replicate,Attribute,Score,Time
J01,Example A,1,START,,0
J01,Example A,1,Liking,7,3
J01,Example A,1,Liking,5,12.5
J01,Example A,1,STOP,,25
J02,Example A,1,START,,0
J02,Example A,1,Liking,6,2.2
J02,Example A,1,STOP,,21.5
""",
    "qda": """\
Panelist,Product,Replicate,Experience,Batch,Quality,Sweet,Bitter,Sour
J01,Example A,1,120,L1,7,6.5,2,3.5
J01,Example B,1,121,L1,5,3,5.5,4
J02,Example A,1,8,L1,8,7,1.5,3
J02,Example B,1,9,L1,4,2.5,6,5
""",
    "liking": """\
Consumer,Age,Gender,Example A,Example B,Example C
C001,34,Female,7,4,6
C002,51,Male,5,8,6
C003,27,Female,8,3,5
""",
}

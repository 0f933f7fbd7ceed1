"""What must be in place before anyone imports DGL: we, or a user's script after `import letdgl`."""

import os
import sys
from types import ModuleType

os.environ["DGLBACKEND"] = "pytorch"
# DGL 2 imports GraphBolt, which loads only beside the torch it was built for. We use none of it.
sys.modules.setdefault("dgl.graphbolt", ModuleType("dgl.graphbolt"))

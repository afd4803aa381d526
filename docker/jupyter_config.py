"""Opens the repository's first notebook, and makes Go the default kernel."""

from pathlib import Path
from urllib.parse import quote

c = get_config()  # type: ignore[name-defined]  # noqa: F821

c.MappingKernelManager.default_kernel_name = "gonb"
c.LabApp.check_for_updates_class = "jupyterlab.NeverCheckForUpdate"
c.LabApp.extension_manager = "readonly"
c.LabApp.news_url = None

home = Path.home()
notebooks = sorted(home.glob("[!.]*.ipynb"))
notebooks += sorted(home.glob("notebooks/[!.]*.ipynb"))
if notebooks:
    page = "/lab/tree/" + quote(str(notebooks[0].relative_to(home)))
    c.LabApp.default_url = c.JupyterNotebookApp.default_url = page

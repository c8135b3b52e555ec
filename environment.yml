# binder/environment.yml is a copy of this file, because Binder reads only that one.
name: coursekit
channels:
  - conda-forge
dependencies:
  - python=3.12
  - alembic>=1.13
  - cloudpickle>=3.0
  - filelock>=3.16
  - ipykernel>=6.29
  - ipython>=8.18
  - ipywidgets>=8.1.5
  - jinja2>=3.1.4
  - jupyterlab>=4.3
  - llvmlite>=0.44
  - markdown-it-py>=3.0
  - markupsafe>=2.1
  - matplotlib-base>=3.10
  - msgspec>=0.19
  - nbclient>=0.10
  - nbformat>=5.10.4
  - nbgrader>=0.9.5
  - nh3>=0.3.2
  - numba>=0.61.2
  - numpy>=2.1
  - openpyxl>=3.1.5
  - pandas>=2.2.3
  - pip>=23.2
  - platformdirs>=4.3
  - psutil>=6.1
  - python-calamine>=0.4
  - scikit-learn>=1.6.1
  - scipy>=1.14.1
  - sqlalchemy>=2.0
  - tqdm>=4.67
  - traitlets>=5.14
  - typer>=0.16
  - xgboost>=3.1.1

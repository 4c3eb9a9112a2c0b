# The tests need TensorFlow, which holds h5py back to a version that has no wheel for Python 3.14.
PYTHON ?= $(firstword $(foreach name,python3 python3.13 python3.12 python3.11,$(shell \
	$(name) -c 'import sys; assert (3, 11) <= sys.version_info < (3, 14); print("$(name)")' 2>/dev/null)) python3)
BIN := .venv/bin
SOURCE := migrations models pipeline sql
# pip would compile on one core, and every library's own tests too.
COMPILE := -$(BIN)/python -W ignore -m compileall -qq -j 0 -x '/tests/'
# Many tests start the command afresh, which is quicker from compiled modules.
PYTEST := PYTHONDONTWRITEBYTECODE= $(BIN)/pytest --numprocesses 2 --dist worksteal

.PHONY: install demo lint quick test bench docs model pin

install: .venv/installed

.venv/installed: EXTRAS := [dask,dev,tensorflow,xgboost]
.venv/installed: NEWEST := 13
.venv/basics: NEWEST := 14
.venv/installed .venv/basics: pyproject.toml constraints.txt
	@$(or $(wildcard $(BIN)/python),$(PYTHON)) -c 'import sys; (3, 11) <= sys.version_info[:2] <= (3, $(NEWEST)) or sys.exit( \
		"This needs Python 3.11 to 3.$(NEWEST). Remove any .venv, and name one like: make PYTHON=python3.13")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --no-compile --constraint constraints.txt --editable '.$(EXTRAS)'
	$(COMPILE) .venv/lib
	@$(BIN)/python -m firesift.pipeline.system
	touch .venv/basics $@

demo: .venv/basics
	$(BIN)/firesift demo

# mypy finds packages by folder, so it gets the four folders under their installed names.
lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/sqlfluff lint sql
	mkdir -p build/typing/firesift
	$(foreach folder,$(SOURCE),ln -sfn ../../../$(folder) build/typing/firesift/$(folder);)
	ln -sfn ../../../pipeline/package/__init__.py build/typing/firesift/
	$(BIN)/mypy --package firesift

quick: install
	$(PYTEST) -m 'not server'

test: lint
	$(PYTEST)

bench: install
	$(BIN)/python benchmarks/bootstrap.py
	$(BIN)/python benchmarks/labelling.py
	$(BIN)/python benchmarks/severity_training.py

model: install
	$(BIN)/python benchmarks/shipped_model.py

docs: install
	home=$$(mktemp -d); export FIRESIFT_HOME=$$home FIRESIFT_DATABASE_URL=; \
	$(BIN)/firesift db describe > docs/schema.md; $(BIN)/firesift db stop; rm -r $$home

pin:
	$(BIN)/python -m pip list --format=freeze --exclude-editable --exclude pip --exclude setuptools \
		| sed 's/^h5py.*/&; python_version < "3.14"/' > constraints.txt

"""The compiled loops of TreeSHAP. Read their model first: `coursekit/explain/treeshap.py` does the
same for one row in plain Python, and docs/treeshap.md derives it from the Shapley formula.

- `edges` lists a model's edges depth first, and says which rows take an edge;
- `cover` shares the output out when v(S) comes from the trees' cover;
- `background` does so when v(S) comes from background rows.
"""

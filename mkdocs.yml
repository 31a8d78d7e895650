site_name: zipfvec
theme:
  name: material
validation:
  anchors: warn
  omitted_files: warn
markdown_extensions:
  - pymdownx.superfences
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [python]
          options:
            docstring_style: numpy
            docstring_section_style: list
            inherited_members: true
            show_root_heading: true
            show_source: false
            heading_level: 3
            members_order: source
            filters: ["!^_", "!^(restored|table|select|of|spelt_like|join_row|whole_files|checked|KIND|LOADS|ADDED|WITH_SUBWORDS|OF_FASTTEXT)$"]
nav:
  - index.md
  - tutorial.md
  - Jobs:
      - raw-text.md
      - python.md
      - subwords.md
      - classifying.md
      - recommending.md
      - graphs.md
      - evaluation.md
      - shipping.md
      - migration.md
      - fasttext.md
      - scale.md
      - nnlm.md
  - Reference:
      - reference.md
      - command-line.md
      - formats.md
      - design.md
  - Measurements:
      - performance.md
      - quality.md
      - paper.md

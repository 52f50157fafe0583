# `mkdocs build` writes the manual to build/site, and `mkdocs serve` shows it. Both need [dev].
site_name: curling-env
site_dir: build/site
strict: true
use_directory_urls: false  # So that the built pages also open as files.
hooks: [scripts/manual/site.py]
exclude_docs: |
  /templates/
  /notebooks/runs/

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: readthedocs
  highlightjs: false  # It would be fetched from another site.
  navigation_depth: 3
  sticky_navigation: false
extra_css: [site.css]

markdown_extensions:
  - codehilite: {noclasses: true, guess_lang: false}
  - toc: {permalink: true}

nav:
  - Home: index.md
  - Learn:
      - tutorial.md
      - notebooks/first-agent.ipynb.md
      - notebooks/planner.ipynb.md
      - notebooks/guard-question.ipynb.md
      - reference/glossary.md
  - How to:
      - how-to/install.md
      - how-to/training.md
      - how-to/own-learner.md
      - how-to/libraries.md
      - how-to/agents.md
      - how-to/planning.md
      - how-to/memory.md
      - how-to/policies.md
      - how-to/onnx.md
      - how-to/evaluation.md
      - how-to/review.md
      - how-to/comparing.md
      - how-to/class.md
      - how-to/tournaments.md
      - how-to/experiments.md
      - how-to/recipes.md
      - how-to/conditions.md
      - how-to/datasets.md
      - how-to/workers.md
      - how-to/playing.md
      - how-to/online.md
      - how-to/ice.md
      - how-to/dice-curling.md
  - Reference:
      - reference/environment.md
      - reference/api.md
      - reference/commands.md
      - reference/settings.md
      - reference/model.md
      - reference/players.md
      - reference/agent-files.md
      - reference/rooms.md
      - reference/architecture.md
  - Results:
      - results/players.md
      - results/planning.md
      - results/learners.md
      - results/examples.md
      - results/memory.md
      - results/review.md
      - results/guard-study.md
      - results/ice.md
      - results/dice.md
      - results/performance.md
      - results/model.md
      - results/method.md
  - Project:
      - Overview: repository/README.md
      - repository/CONTRIBUTING.md
      - repository/CHANGELOG.md

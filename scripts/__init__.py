"""The steps of project.yml that build the shipped weights."""

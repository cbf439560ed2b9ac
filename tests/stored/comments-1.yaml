# Every spelling of an acceptance comment in format 1. Later releases must read this file as it is.
# toolwatch: accept tool-removed legacy_search -- unused since March
#toolwatch:accept tool-removed "old search"
tools:
  - name: search # toolwatch: accept param-removed search filter.tags[].name -- a -- b
    inputSchema:
      properties:
        filter: {properties: {tags: {items: {properties: {id: {}}}}}}

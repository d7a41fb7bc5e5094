# `fatfish dsh install` rewrites this file in its copy, with her address and the plugin's token.
- insert:
    - id: dsh-fat-fish
      name: dsh-fat-fish

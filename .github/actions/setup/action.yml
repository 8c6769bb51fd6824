name: Set up Tagboard
description: Installs the checkout into .venv from the pinned versions, puts `tagboard` on the PATH, and names the mirror.
inputs:
  python:
    description: The version of Python. By default, the one in .python-version.
    default: ""
  sandbox:
    description: Whether the job runs entries, and so needs bubblewrap.
    default: "false"
runs:
  using: composite
  steps:
    - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
      with:
        python-version: ${{ inputs.python }}
    - name: Install bubblewrap
      if: inputs.sandbox == 'true'
      shell: bash
      run: |
        sudo apt-get update -q
        sudo apt-get install -qy bubblewrap
        sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
    - name: Install Tagboard, with the CPU build of torch
      shell: bash
      run: |
        python -m venv .venv
        pipx run uv pip install --python .venv --torch-backend cpu --no-deps "$(grep '^torch==' requirements.lock)"
        make install
        sudo ln -s "$PWD/.venv/bin/tagboard" /usr/local/bin/tagboard
    - name: Name the mirror
      shell: bash
      run: | # zizmor: ignore[github-env] one line, from a checkout whose code the job runs anyway
        echo "TAGBOARD_MIRROR=$(grep -m 1 -o '^[a-z]*://[^[:space:]]*' .github/mirror)" >> "$GITHUB_ENV"

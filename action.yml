name: onehead
description: Gate a job on onehead check, probe or audit, with a job summary and annotations.
branding: {icon: check-circle, color: blue}

inputs:
  command:
    description: check, probe, audit or replay.
    default: check
  args:
    description: The target and any flags, quoted as in a shell but never run by one. Leave it empty for the configured targets.
    default: ""
  python:
    description: The project's interpreter, 3.10 or later, as a name or a path from the working directory or the workspace. A Python target runs under it unless --python names another.
    default: python3
  working-directory:
    description: Where to run.
    default: .

outputs:
  verdict:
    description: pass, fail or error.
    value: ${{ steps.run.outputs.verdict }}
  report:
    description: The path of the JSON report.
    value: ${{ steps.run.outputs.report }}

runs:
  using: composite
  steps:
    - name: Install onehead
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        INPUT_PYTHON: ${{ inputs.python }}
      # In an environment of its own, so that the project's packages stay as they are.
      run: |
        python="$(command -v "$INPUT_PYTHON" || command -v "$GITHUB_WORKSPACE/$INPUT_PYTHON")" || {
          echo "::error title=onehead::the input python names no interpreter"
          exit 2
        }
        "$python" -I -m venv "$RUNNER_TEMP/onehead"
        bin="$RUNNER_TEMP/onehead/bin"
        [ -d "$bin" ] || bin="$RUNNER_TEMP/onehead/Scripts"
        "$bin/python" -I -m pip install --quiet --disable-pip-version-check "$GITHUB_ACTION_PATH"
    - name: Run onehead
      id: run
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_PYTHON: ${{ inputs.python }}
      run: |
        bin="$RUNNER_TEMP/onehead/bin"
        [ -d "$bin" ] || bin="$RUNNER_TEMP/onehead/Scripts"
        "$bin/python" -I -m onehead.cli.github

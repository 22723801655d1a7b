# Each hook compares the files that are about to be committed with HEAD. `args` names the back end.
- id: patsel-verify
  name: patsel verify
  description: Prove the instruction-selection rules that this commit changes
  entry: patsel verify --changed HEAD
  args: [llvm/lib/Target/AMDGPU]
  language: python
  files: \.(td|inc|def|cpp|h)$
  pass_filenames: false
  stages: [pre-commit, manual]
  minimum_pre_commit_version: 3.2.0
- id: patsel-lint
  name: patsel lint
  description: Find the rules that this commit makes dead, shadowed or ambiguous
  entry: patsel lint --changed HEAD
  args: [llvm/lib/Target/AMDGPU]
  language: python
  files: \.(td|inc|def|cpp|h)$
  pass_filenames: false
  stages: [pre-commit, manual]
  minimum_pre_commit_version: 3.2.0

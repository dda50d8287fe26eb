project('tally', 'c', default_options: ['warning_level=3', 'werror=true', 'c_std=c11'])

cc = meson.get_compiler('c')
findings = ['-DSIZEOF_LONG=@0@'.format(cc.sizeof('long'))]
foreach function : ['strdup', 'no_such_function']
  if cc.has_function(function)
    findings += '-DHAVE_' + function.to_upper()
  endif
endforeach

tally = both_libraries('tally', 'tally.c',
  dependencies: [cc.find_library('m'), dependency('threads')],
  link_args: '-Wl,--version-script=' + meson.current_source_dir() / 'tally.map',
  soversion: 1,
  install: true)
executable('tally', 'main.c', c_args: findings, link_with: tally, install: true)

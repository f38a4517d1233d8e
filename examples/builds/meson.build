# CC=redzone-cc meson setup build && meson test -C build
project('greet', 'c')

greet = shared_library('greet', 'greet.c')
test('greets', executable('main', 'main.c', link_with: greet))

; The runtime sees each pointer that may pass to or from unchecked code.
;; pass = "type"
;; optimised = false

declare ptr @decode(ptr)

define ptr @lends(ptr %in) sanitize_type {
  %out = call ptr @decode(ptr %in)
  ret ptr %out
}

; Only @table is padded and registered.
;; pass = "address"
;; whole = true
;; unpadded_globals = ["ignored*"]

@table = global [10 x i32] zeroinitializer
@declared = external global i32
@opted_out = global i32 0, no_sanitize_address
@ignored_by_glob = global i32 0
@gathered = global i32 0, section "plugins"

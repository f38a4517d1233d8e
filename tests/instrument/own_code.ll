; Only @parse is marked as the program's own.
;; pass = "own_code"
;; folders = ["/usr/include/"]

define void @parse() {
  ret void
}

define void @_ZNSt6vector5clearEv() {
  ret void
}

define void @in_a_named_section() section "boot" {
  ret void
}

define void @from_a_system_header() !dbg !3 {
  ret void
}

!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C11, file: !2)
!2 = !DIFile(filename: "/usr/include/inline.h", directory: "")
!3 = distinct !DISubprogram(name: "f", file: !2, spFlags: DISPFlagDefinition, unit: !1)

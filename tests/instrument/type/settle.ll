; A local needs no shadow if its address goes nowhere and its accesses agree.
;; pass = "type"
;; optimised = false

define float @agrees() sanitize_type {
  %f = alloca float
  store float 1.0, ptr %f, !tbaa !3
  %x = load float, ptr %f, !tbaa !3
  ret float %x
}

define i32 @is_punned() sanitize_type {
  %g = alloca float
  %x = load i32, ptr %g, !tbaa !5
  ret i32 %x
}

!0 = !{!"Simple C/C++ TBAA"}
!1 = !{!"omnipotent char", !0, i64 0}
!2 = !{!"float", !1, i64 0}
!3 = !{!2, !2, i64 0}
!4 = !{!"int", !1, i64 0}
!5 = !{!4, !4, i64 0}

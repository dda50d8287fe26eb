# RUN: bash %S/Inputs/same-as-gnu.sh %as %s %t
# 3DNow!, FMA4 and XOP are encoded as by GNU as.
	.irp name, pi2fw, pi2fd, pf2iw, pf2id, pfnacc, pfpnacc, pfcmpge, pfmin, pfrcp, pfrsqrt, pfsub, pfadd
	\name %mm1, %mm6; \name sym(%rip), %mm2
	.endr
	.irp name, pfcmpgt, pfmax, pfrcpit1, pfrsqit1, pfsubr, pfacc, pfcmpeq, pfmul, pfrcpit2, pmulhrw, pswapd, pavgusb
	\name %mm1, %mm6; \name 8(%r9,%rax), %mm2
	.endr
	.macro four name, r
	\name %\r\()1, %\r\()12, %\r\()3, %\r\()14
	\name (%r8), %\r\()2, %\r\()13, %\r\()4
	\name %\r\()11, sym(%rip), %\r\()3, %\r\()4
	.endm
	.irp name, vfmadd, vfmsub, vfnmadd, vfnmsub
	four \name\()ps, ymm; four \name\()pd, xmm; four \name\()ss, xmm; four \name\()sd, xmm
	.endr
	four vfmaddsubps, xmm; four vfmsubaddpd, ymm; four vpcmov, ymm; four vpperm, xmm
	.irp name, ssww, sswd, ssdql, ssdd, ssdqh, sww, swd, sdql, sdd, sdqh
	vpmac\name %xmm9, (%rax), %xmm2, %xmm3
	.endr
	vpmadcsswd %xmm1, %xmm2, %xmm3, %xmm4; vpmadcswd %xmm1, %xmm2, %xmm3, %xmm4
	.irp widths, bw, bd, bq, wd, wq, dq
	vphadd\widths %xmm9, %xmm1; vphaddu\widths (%rax), %xmm10
	.endr
	vphsubbw %xmm1, %xmm2; vphsubwd %xmm1, %xmm2; vphsubdq %xmm1, %xmm2
	vfrczps %ymm1, %ymm2; vfrczpd %xmm1, %xmm2; vfrczss (%rax), %xmm2; vfrczsd %xmm1, %xmm2
	.macro shift name
	\name %xmm1, %xmm2, %xmm3; \name (%rax), %xmm2, %xmm3; \name %xmm1, (%rax), %xmm3
	.endm
	.irpc w, bwdq
	shift vprot\w; shift vpshl\w; shift vpsha\w
	vprot\w $3, %xmm1, %xmm2; vpcom\w $2, %xmm1, %xmm2, %xmm3; vpcomu\w $2, (%rax), %xmm2, %xmm3
	.endr
	.irp kind, ltb, lew, gtd, geq, equb, nequw, falseud, trueuq
	vpcom\kind %xmm1, %xmm2, %xmm3
	.endr

# RUN: bash %S/Inputs/same-as-gnu.sh %as %s %t
# Short forms, address modes and prefixes are chosen as GNU as chooses them.
	addl $1, %eax; addl $1000, %eax; addb $1, %al; andq $-16, %rsp; cmpw $0xffff, (%rdi)
	orl $0xffffffff, %r9d; testq $8, %rax; testb $1, %sil; shlq $1, %rdx; sarl %cl, %ebx
	movq $1, %r8; movq $0xffffffff, %rax; movabsq $1, %rcx; movb $1, %ah; movl $sym, %edi
	movq $sym, (%rsp); movl (%rbp), %eax; movl (%r12), %eax; movl 128(%r13,%r9,8), %eax
	movl 4(,%rcx,4), %eax; movq %fs:0, %rax; movl (%eax), %eax; movl $1, sym+4(%rip)
	movabsq 0x123456789, %rax; movzbl %dil, %eax; movslq %eax, %r10; movsbw (%rax), %cx
	xchgl %eax, %eax; xchgq %rax, %r9; xchgw %cx, %ax; imull $3, %r9d; pushq $300; popq %r15
	lock cmpxchgq %rcx, (%rdx); rep stosb; notrack jmp *%rax; call *8(%rax); int $3
	setnz %r8b; cmovgel %ecx, %edx; crc32b %cl, %eax; enter $16, $0; in (%dx), %al
	leal 0xd76aa478(%rax,%r10), %eax; movzxw (%rax), %edx; kmovw %k1, %eax
	fldt 16(%rbp); fsubrp %st, %st(1); fdiv %st(2), %st; fnstsw %ax; fistpll (%rsp)
	movq %rax, %xmm1; movq (%rax), %xmm9; cvtsi2sdq %rax, %xmm0; pshufb %xmm8, %xmm1
	cmpltsd sym(%rip), %xmm0; pextrb $1, %xmm0, %eax; paddw %mm1, %mm2; psrldq $4, %xmm3
	vmovaps %ymm8, %ymm0; vfmadd231pd (%rax), %ymm1, %ymm2; vblendvps %ymm9, %ymm1, %ymm2, %ymm3
	vpgatherdd %ymm0, (%rax,%ymm9,4), %ymm2; shlx %rax, %rbx, %rcx; vcvtpd2psy (%rax), %xmm0
	vaddps 256(%rax){1to16}, %zmm17, %zmm30{%k1}{z}; vaddpd {rz-sae}, %zmm1, %zmm2, %zmm3
	vpaddd 128(%rax), %zmm1, %zmm2; vpaddd 100(%rax), %ymm21, %ymm2
	add.s %dl, %cl; mov.d32 (%rax), %ebx; jz,pt 1f; 1: add $1, %axl; addr32 mov 0x89abcdef, %rax
	lea sym(%rax), %ecx; movq $sym@SIZE, %r15; data16 call sym; .nops 20, 6; loopl 1b
	monitor %eax, %ecx, %edx; wrssq %rdx, (%rcx); tileloadd (%rax), %tmm5; blcfill %ecx, %ebx
	vaddph 64(%rax){1to32}, %zmm1, %zmm2; vcvtpd2phy (%rax), %xmm0; vcmpltsh %xmm1, %xmm2, %k1

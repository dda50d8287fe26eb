# RUN: bash %S/Inputs/same-as-gnu.sh %as %s %t
# Intel syntax gives the same bytes as under GNU as.
	.intel_syntax noprefix
K = 4
a:	mov eax, K; mov rax, a; mov rax, 3f - a; mov edi, OFFSET FLAT:a+4; mov eax, [5]
	mov eax, [rsp + K*8 + 4*(rbx+2)]; mov eax, [rbx+rsp]; lea rax, [rip + a]
	mov DWORD PTR -8[rbp], 1; add BYTE PTR a[rip+3], 2; movzx eax, byte ptr [rax][rbx]
	mov rax, QWORD PTR fs:40; mov eax, DWORD PTR fs:tls@tpoff; movsx rax, dword ptr [rax]
	and eax, not 3; mov eax, 1 shl 4; shl dword ptr [rax], cl; imul ecx, [rdx], 300
	jmp short 3f; jmp $+2; call [rax]; call rax; jmp [QWORD PTR a[0+rax*8]]; call f@PLT
3:	call [QWORD PTR f@GOTPCREL[rip]]; push 5; push [rax]; push word ptr [rax]; enter 8, 1
	rep movsd; cmpsd; stosq; retf; crc32 eax, byte ptr [rax]; sete [rax]; lar eax, [rax]
	fsubp st(1), st; fsubrp; fdiv st(2), st; fdivr st, st(3); fld QWORD PTR [rax]
	fild WORD PTR [rax]; fistp QWORD PTR [rax]; fstp TBYTE PTR -8[rbp]; fadd DWORD PTR [rax]
	movdqa xmm0, [rax]; movd xmm0, [rax]; movq mm0, [rax]; cvtsi2sd xmm0, QWORD PTR [rax]
	vcvtpd2ps xmm0, YMMWORD PTR [rax]; vpgatherdd ymm0, DWORD PTR [rax+ymm9*4], ymm2
	vaddps zmm30{k1}{z}, zmm17, DWORD PTR 256[rax]{1to16}; vaddpd zmm3, zmm2, QWORD BCST [rax]
	vaddpd zmm3, zmm2, zmm1, {rz-sae}
	.intel_syntax prefix
	mov %eax, [%rbx+rcx]
	.att_syntax noprefix
	movl 4(rax,rcx,2), eax

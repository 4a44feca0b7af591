//go:build !purego

#include "textflag.h"

// SIXTEEN adds to AX the places in the sixteen bytes at the offset, or at DX if that is less.
#define SIXTEEN(offset) \
	MOVL     $offset, CX    \
	CMPQ     DX, CX         \
	CMOVQLT  DX, CX         \
	MOVOU    (SI)(CX*1), X1 \
	PCMPEQB  X0, X1         \
	PMOVMSKB X1, BX         \
	SHLQ     CX, BX         \
	ORQ      BX, AX

// func placesByVector(s string, c byte) uint64
TEXT ·placesByVector(SB), NOSPLIT, $0-32
	MOVQ    s_base+0(FP), SI
	MOVQ    s_len+8(FP), DX
	SUBQ    $16, DX
	MOVBLZX c+16(FP), AX
	IMULL   $0x01010101, AX
	MOVD    AX, X0
	PSHUFD  $0, X0, X0
	XORL    AX, AX
	SIXTEEN(0)
	SIXTEEN(16)
	SIXTEEN(32)
	SIXTEEN(48)
	MOVQ    AX, ret+24(FP)
	RET

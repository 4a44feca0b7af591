//go:build !purego

#include "go_asm.h"
#include "textflag.h"

#define SIXTEEN(name, word) \
	DATA  name<>+0(SB)/8, $word \
	DATA  name<>+8(SB)/8, $word \
	GLOBL name<>(SB), RODATA|NOPTR, $16

SIXTEEN(quotes, 0x2222222222222222)
SIXTEEN(backslashes, 0x5c5c5c5c5c5c5c5c)
SIXTEEN(spaces, 0x2020202020202020)
SIXTEEN(nineToTop, 0x4646464646464646)
SIXTEEN(belowZero, 0x7575757575757575)

// UNPLAIN sets a bit of mask for each of the 16 bytes at DX+offset that cell.Unplain would mark. As signed numbers,
// both the control characters and the bytes that are not ASCII are less than a space.
#define UNPLAIN(offset, mask) \
	MOVOU    offset(SI)(DX*1), X0 \
	MOVO     X0, X1               \
	MOVO     X10, X2              \
	PCMPGTB  X0, X2               \
	PCMPEQB  X8, X0               \
	PCMPEQB  X9, X1               \
	POR      X1, X0               \
	POR      X2, X0               \
	PMOVMSKB X0, mask

// DIGITS does the same for digits, by moving them to the top of the signed range.
#define DIGITS(offset, mask) \
	MOVOU    offset(SI)(DX*1), X0 \
	PADDB    X11, X0              \
	PCMPGTB  X12, X0              \
	PMOVMSKB X0, mask

// R8 and BX are the last link taken and the offset after its value; R9 and CX the next link and the offset of its value.
// TZCNT never gets zero, so it may be the BSF of older processors.
//
// func run(data string, at int, l *link, cells []cell.Cell) (last *link, next int)
TEXT ·run(SB), NOSPLIT, $0-72
	MOVQ  data_base+0(FP), SI
	MOVQ  at+16(FP), BX
	MOVQ  l+24(FP), R8
	MOVQ  cells_base+32(FP), DI
	MOVOU quotes<>(SB), X8
	MOVOU backslashes<>(SB), X9
	MOVOU spaces<>(SB), X10
	MOVOU nineToTop<>(SB), X11
	MOVOU belowZero<>(SB), X12

member:
	MOVQ link_next(R8), R9
	MOVQ (SI)(BX*1), AX
	MOVQ 8(SI)(BX*1), DX
	ANDQ link_masks(R9), AX
	ANDQ link_masks+8(R9), DX
	XORQ link_words(R9), AX
	XORQ link_words+8(R9), DX
	ORQ  DX, AX
	JNZ  done
	MOVQ link_text+8(R9), AX
	LEAQ (BX)(AX*1), CX
	CMPQ AX, $16
	JGT  long

value:
	MOVQ    link_slot(R9), R10
	TESTQ   R10, R10
	JLT     unusual
	LEAQ    (R10)(R10*2), R10
	MOVBLZX (SI)(CX*1), R11
	CMPB    R11, $'"'
	JNE     bare
	INCQ    CX
	MOVQ    CX, DX
	UNPLAIN(0, AX)
	TESTL   AX, AX
	JNZ     stringEnd
	SUBQ    $16, DX

string:
	ADDQ $32, DX
	UNPLAIN(0, AX)
	UNPLAIN(16, R11)
	SHLL $16, R11
	ORL  R11, AX
	JZ   string

stringEnd:
	TZCNTL AX, AX
	ADDQ   AX, DX
	CMPB   (SI)(DX*1), $'"'
	JNE    done
	MOVL   CX, (DI)(R10*4)
	MOVL   DX, 4(DI)(R10*4)
	MOVL   $const_formQuoted, 8(DI)(R10*4)
	LEAQ   1(DX), BX
	MOVQ   R9, R8
	JMP    member

bare:
	MOVQ CX, DX
	CMPB R11, $'-'
	JEQ  minus

number:
	DIGITS(0, AX)
	NOTL   AX
	TZCNTL AX, R12
	TESTL  R12, R12
	JZ     word
	CMPB   R11, $'0'
	JEQ    zero

whole:
	LEAQ    (DX)(R12*1), R13
	MOVBLZX (SI)(R13*1), R11
	CMPB    R11, $'.'
	JNE     numberEnd
	LEAQ    1(R13), DX
	DIGITS(0, AX)
	DIGITS(16, R11)
	SHLL    $16, R11
	ORL     R11, AX
	NOTQ    AX
	TZCNTQ  AX, R12
	TESTL   R12, R12
	JZ      done
	LEAQ    (DX)(R12*1), R13
	MOVBLZX (SI)(R13*1), R11

numberEnd:
	// Anything but these is an exponent, more digits, or left to the Go code for some other reason.
	CMPB R11, $','
	JEQ  bareEnd
	CMPB R11, $'}'
	JNE  done

bareEnd:
	MOVL $const_formBare, 8(DI)(R10*4)

keep:
	MOVL CX, (DI)(R10*4)
	MOVL R13, 4(DI)(R10*4)
	MOVQ R13, BX
	MOVQ R9, R8
	JMP  member

minus:
	INCQ    DX
	MOVBLZX (SI)(DX*1), R11
	JMP     number

zero:
	CMPL R12, $1
	JEQ  whole
	JMP  done

word:
	MOVL (SI)(CX*1), AX
	LEAQ 4(CX), R13
	CMPL AX, $const_wordTrue
	JEQ  bareEnd
	CMPL AX, $const_wordNull
	JEQ  null
	CMPL AX, $(const_wordFalse&0xffffffff)
	JNE  done
	CMPB (SI)(R13*1), $'e'
	JNE  done
	INCQ R13
	JMP  bareEnd

null:
	MOVL $const_formNull, 8(DI)(R10*4)
	JMP  keep

long:
	// The first sixteen bytes matched, so the last sixteen of at most 32 lie within the slack.
	CMPQ     AX, $32
	JGT      done
	MOVQ     link_text(R9), DX
	MOVOU    -16(DX)(AX*1), X0
	MOVOU    -16(SI)(CX*1), X1
	PCMPEQB  X0, X1
	PMOVMSKB X1, AX
	CMPL     AX, $0xffff
	JEQ      value
	JMP      done

unusual:
	CMPB link_closes(R9), $0
	JEQ  done
	MOVQ R9, R8
	MOVQ CX, BX

done:
	MOVQ R8, last+56(FP)
	MOVQ BX, next+64(FP)
	RET

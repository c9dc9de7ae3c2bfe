//go:build !purego

#include "textflag.h"

// func counter() (cycles, cpu uint64)
//
// RDTSCP would give both at once, at twice the cost. Reading the CPU's number
// on both sides catches a thread that moved in between.
TEXT ·counter(SB), NOSPLIT, $0-16
again:
	RDPID BX
	RDTSC
	RDPID CX
	CMPQ  BX, CX
	JNE   again
	SHLQ  $32, DX
	ORQ   DX, AX
	ANDQ  $0xfff, CX // Linux keeps the NUMA node above the CPU's number.
	MOVQ  AX, cycles+0(FP)
	MOVQ  CX, cpu+8(FP)
	RET

// func cpuHasRDPID() bool
TEXT ·cpuHasRDPID(SB), NOSPLIT, $0-1
	MOVB $0, ret+0(FP)

	XORL AX, AX
	CPUID
	CMPL AX, $7
	JB   done
	MOVL $7, AX
	XORL CX, CX
	CPUID
	BTL  $22, CX
	SETCS ret+0(FP)

done:
	RET

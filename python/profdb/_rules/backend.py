"""IContext.backend(), from which NVIDIA's rules learn the opcodes that a pipeline executes.

The assignment is ours, after the public descriptions of the pipelines, and is the same for every GPU. It
decides only which source lines such a rule lists as the busiest on a pipeline.
"""

from profdb._core import IAction

_OPCODES = {
    "ADU": "BRX JMX LDC BAR",
    "ALU": "BMSK FMNMX FSEL FSET FSETP IABS IADD IADD3 IMNMX ISETP LEA LOP LOP3 MOV P2R PLOP3 PRMT R2P "
    "SEL SGXT SHF SHL SHR VIADD VIMNMX",
    "CBU": "BMOV BRA BREAK BSSY BSYNC CALL EXIT JMP RET WARPSYNC YIELD",
    "FMA": "FADD FADD32I FFMA FFMA32I FMUL FMUL32I IDP IMAD IMUL",
    "FP16": "HADD2 HFMA2 HMNMX2 HMUL2 HSET2 HSETP2",
    "FP64": "DADD DFMA DMUL DSETP",
    "LSU": "ATOM ATOMG ATOMS LD LDG LDGSTS LDL LDS LDSM RED REDG S2R SHFL ST STG STL STS STSM",
    "TC": "UTCBAR UTCCP UTCHMMA UTCIMMA UTCOMMA UTCQMMA UTCSHIFT",
    "TENSOR": "BGMMA BMMA DMMA HGMMA HMMA IGMMA IMMA OMMA QGMMA QMMA",
    "TEX": "SUATOM SULD SURED SUST TEX TLD TLD4 TMML TXD TXQ",
    "TMA": "UBLKCP UBLKPF UBLKRED UTMALDG UTMAPF UTMAREDG UTMASTG",
    "TMEM": "LDT LDTM STT STTM",
    "UNIFORM": "UIADD3 UIMAD UISETP ULDC ULEA ULOP3 UMOV UPLOP3 UPRMT USEL USHF",
    "WORKID": "UGETNEXTWORKID",
    "XU": "BREV F2F F2I FLO FRND I2F MUFU POPC",
}


class IBackend:
    def get_opcodes(self, action: IAction, pipeline: str) -> list[str]:
        """Empty for a pipeline that we do not know."""
        return _OPCODES.get(pipeline.upper(), "").split()

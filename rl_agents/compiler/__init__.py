"""All that knows about Numba. Importing this package loads it, so do that late.

`kernel` compiles a function of arrays. `call_compiled` runs a method of a `Part`.
"""

from rl_agents.compiler.cache import inlined, kernel
from rl_agents.compiler.calls import call_compiled, compile_method
from rl_agents.compiler.failure import CompileError

__all__ = ["CompileError", "call_compiled", "compile_method", "inlined", "kernel"]

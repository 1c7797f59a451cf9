"""The Numba pipelines that compile the methods of parts."""

import random
from typing import Any

import numpy as np
from numba.core import codegen, compiler, compiler_machinery, errors, ir, ir_utils, typed_passes, types


class _UnfinishedLibrary(codegen.JITCodeLibrary):
    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


@compiler_machinery.register_pass(mutates_CFG=False, analysis_only=False)
class _UnsignedIndices(compiler_machinery.FunctionPass):
    """Drops the test for a negative index from every array access."""

    _name = "unsigned_indices"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        for node, signature in list(state.calltypes.items()):
            indexes = isinstance(node, ir.SetItem) or (isinstance(node, ir.Expr) and node.op == "getitem")
            if indexes and isinstance(signature.args[0], types.Array):
                array, index, *value = signature.args
                del state.calltypes[node]
                state.calltypes[node] = signature.replace(args=(array, _unsigned(index), *value))
        return True


def _unsigned(index: types.Type) -> types.Type:
    if isinstance(index, types.BaseTuple):
        return types.Tuple([_unsigned(part) for part in index])
    return types.uintp if isinstance(index, types.Integer) else index


@compiler_machinery.register_pass(mutates_CFG=False, analysis_only=True)
class _CheckAssignments(compiler_machinery.AnalysisPass):
    """Lets each part vet what is assigned to its attributes, before Numba casts it."""

    _name = "check_assignments"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        for block in state.func_ir.blocks.values():
            for node in block.find_insts(ir.SetAttr):
                if check := getattr(state.typemap[node.target.name], "check_assignment", None):
                    source = ir_utils.guard(ir_utils.get_definition, state.func_ir, node.value)
                    in_place = isinstance(source, ir.Expr) and source.op == "inplace_binop"
                    check(node.attr, state.typemap[node.value.name], in_place)
        return False


@compiler_machinery.register_pass(mutates_CFG=False, analysis_only=True)
class _RefuseGlobalDraws(compiler_machinery.AnalysisPass):
    """Numba would replace the global generators by one of its own, which no seed reaches."""

    _name = "refuse_global_draws"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        for kind in state.typemap.values():
            owner = getattr(getattr(kind, "typing_key", None), "__self__", None)
            if getattr(kind, "pymod", None) in (random, np.random) or isinstance(
                owner, random.Random | np.random.RandomState
            ):
                raise errors.TypingError(
                    "it draws from a global generator, which seed= does not fix; use self.rng"
                )
        return False


class Checked(compiler.Compiler):
    """Numba's whole pipeline, which users' code may need in order to print or recurse."""

    extra_passes: tuple[type, ...] = (_CheckAssignments, _RefuseGlobalDraws)

    def define_pipelines(self) -> list[Any]:
        (passes,) = super().define_pipelines()
        for extra in self.extra_passes:
            passes.add_pass_after(extra, typed_passes.NopythonTypeInference)
        passes.finalize()
        return [passes]


class InlineOnly(Checked):
    """For the library's own code, which uses no negative index and is only ever inlined.

    Numba optimises each function and emits machine code for it, then does both again for every caller above
    it. This pipeline leaves that to the outermost function.
    """

    extra_passes = (_CheckAssignments, _UnsignedIndices)

    def compile_extra(self, function: Any) -> Any:
        self.state.flags.no_compile = True
        self.state.library = _UnfinishedLibrary(self.state.targetctx.codegen(), function.__qualname__)
        result = super().compile_extra(function)
        # A dispatcher files each result under a built-in function. Any fresh one will do.
        token = [result].copy
        result.target_context.insert_user_function(token, result.fndesc, [result.library])
        return result._replace(entry_point=token)

"""LLVM's optimiser and code generator, through llvmlite."""

from dataclasses import dataclass
from functools import cache
from typing import Any

from llvmlite import binding

from eqsat.backend.support import allocator, thread_pool
from eqsat.backend.support.routines import RoutineModule
from eqsat.support.errors import InternalError
from eqsat.target import HOST, resolve_target

RUNTIME_MODULES = (allocator.module, thread_pool.module)


@dataclass(frozen=True)
class Machine:
    """The CPU that object code is generated for."""

    triple: str
    cpu: str
    features: str = ""
    has_native_f16: bool = False
    """Whether instructions convert between f16 and f32."""
    has_fma: bool = False


def select_machine(target_name: str) -> Machine:
    """`host` uses all features of this CPU, `generic` the baseline of its architecture, and a family its own."""
    target, triple = resolve_target(target_name), binding.get_process_triple()
    cpu, features = target.llvm_cpu, ""
    if target_name == HOST:
        cpu, features = binding.get_host_cpu_name(), binding.get_host_cpu_features().flatten()
    elif cpu.startswith("x86-64"):
        triple = "x86_64-unknown-linux-gnu"
    has_native_f16, has_fma = (
        feature in target.required_features or triple.startswith("aarch64") for feature in ("f16c", "fma")
    )
    return Machine(triple, cpu, features, has_native_f16, has_fma)


def create_target_machine(machine: Machine) -> Any:
    binding.initialize_all_targets()
    binding.initialize_all_asmprinters()
    target = binding.Target.from_triple(machine.triple)
    return target.create_target_machine(machine.cpu, machine.features, opt=2, reloc="pic", codemodel="small")


def compile_object(llvm_ir: str, machine: Machine, *, is_scheduled: bool = True) -> bytes:
    """Return the position-independent object code of `llvm_ir`. Unless it `is_scheduled`, LLVM optimises its loops."""
    target_machine = create_target_machine(machine)
    preamble = f'target datalayout = "{target_machine.target_data}"\ntarget triple = "{machine.triple}"\n'
    context = binding.create_context()
    try:
        module = binding.parse_assembly(preamble + llvm_ir, context)
        module.verify()
    except RuntimeError as error:
        raise InternalError(f"the generated LLVM IR is invalid: {str(error)[:2000]}") from None
    tuning = binding.create_pipeline_tuning_options(speed_level=2)
    with module, binding.create_pass_builder(target_machine, tuning) as pass_builder:
        pass_manager = _create_cleanup_passes() if is_scheduled else pass_builder.getModulePassManager()
        pass_manager.run(module, pass_builder)
        object_code: bytes = target_machine.emit_object(module)
    return object_code


def _create_cleanup_passes() -> Any:
    """Scheduled loops are already tiled, unrolled and vectorised. LLVM's -O2 would only add to the compile time."""
    pass_manager = binding.create_new_module_pass_manager()
    pass_manager.add_simplify_cfg_pass()
    pass_manager.add_sroa_pass()
    pass_manager.add_instruction_combine_pass()
    pass_manager.add_simplify_cfg_pass()
    pass_manager.add_dead_arg_elimination_pass()
    return pass_manager


@cache
def compile_routines(module: RoutineModule, triple: str) -> bytes:
    """Return the object code of `module`, for any CPU of the architecture `triple`."""
    return compile_object(module.format_llvm_ir(), Machine(triple, "generic"))


def compile_runtime_objects(triple: str) -> list[bytes]:
    return [compile_routines(module, triple) for module in RUNTIME_MODULES]

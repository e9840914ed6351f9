import signal
import time

import llvmlite.binding as llvm
import pytest

from sabof_vot.video.interrupts import raise_on_first_signal


def send_signal(*_):
    signal.raise_signal(signal.SIGTERM)


def send_signal_in_finalizer():
    class Resource:
        def __del__(self):
            send_signal()

    Resource()


def send_signal_in_compiler_callback():
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    module = llvm.parse_assembly("define void @kernel() { ret void }")
    engine = llvm.create_mcjit_compiler(module, llvm.Target.from_default_triple().create_target_machine())
    engine.set_object_cache(send_signal)
    engine.finalize_object()


@pytest.mark.parametrize("trigger", [send_signal_in_finalizer, send_signal_in_compiler_callback])
def test_signal_is_raised_after_a_call_that_discards_exceptions(trigger):
    with pytest.raises(KeyboardInterrupt), raise_on_first_signal():
        trigger()
        for _ in range(3000):  # the signal arrives on another thread, so it does not end one long sleep
            time.sleep(0.01)

//! `oopscope encode`.

use serde_json::json;

use crate::support::{Run, oopscope, oopscope_with_input};

fn encode(args: &str) -> Run {
    oopscope(&["encode"].into_iter().chain(args.split(' ')).collect::<Vec<_>>())
}

const BIASED: &str = "--jdk 8 --state biased --thread 0x7fda19000800 --epoch 1 --age 3";

#[test]
fn gives_the_word_its_bytes_and_jols_rows() {
    let run = encode(BIASED).exits(0).prints("JDK 8, 64-bit").prints("1d 09 00 19 da 7f 00 00");
    run.prints("(object header: mark)     0x00007fda1900091d");
    let header = json!({
        "mark": "0x00007fda1900091d", "state": "biased", "age": 3, "hash": null, "epoch": 1,
        "thread": "0x00007fda19000800", "thread_name": null, "pointer": null, "class_id": null, "readings": [],
        "bytes": "1d 09 00 19 da 7f 00 00",
        "value_object": false, "flat_array": false, "null_free_array": false,
    });
    assert_eq!(encode(&format!("{BIASED} --format json")).exits(0).json()["headers"], json!([header]));
}

#[test]
fn decode_reads_jols_rows_back_with_no_vm_named() {
    for args in [
        BIASED,
        "--jdk 25 --hash 0x0968a47f --age 15",
        "--jdk 23 --state thin --hash 77",
        "--jdk 21 -XX:LockingMode=0 --state inflated --pointer 0x7f84b4004b08",
        "--jdk 25 -XX:+UseCompactObjectHeaders --state inflated --class-id 31 --hash 5",
        "--jdk 17 --bits 32 -XX:+UseBiasedLocking --state biasable --epoch 3",
        "--jdk 11 --state marked",
    ] {
        let built = encode(&format!("{args} --format json")).exits(0).json();
        let rows = encode(&format!("{args} --format jol")).exits(0).stdout;
        let read = oopscope_with_input(&["decode", "--format", "json"], rows).exits(0).json();
        for (key, value) in built["headers"][0].as_object().unwrap().iter().filter(|(key, _)| *key != "bytes") {
            assert_eq!(&read["headers"][0][key], value, "{args}: {key}");
        }
    }
}

#[test]
fn refuses_what_the_vm_cannot_hold() {
    for (args, cause) in [
        ("--jdk 8 --age 16", "the largest is 15"),
        ("--jdk 21 --state biasable", "no biasable state"),
        ("--jdk 17 --state biasable", "with -XX:+UseBiasedLocking it can"),
        ("--jdk 8 --state biased --thread 0x7fda19000800 --hash 1", "holds no hash"),
        ("--jdk 8 --state biased --thread 0x7fda19000810", "not a multiple of 1024"),
        ("--jdk 8 --state thin", "give --pointer"),
        ("--jdk 8 --bits 32 --hash 0x2000000", "does not fit"),
        ("--jdk 25 --class-id 7", "with -XX:+UseCompactObjectHeaders it can"),
        ("--jdk 8 --hash 4b45", "hex one after 0x"),
        ("--state unlocked", "--jdk"),
    ] {
        assert_eq!(encode(args).exits(2).says(cause).stdout, "");
    }
}

// Prepares each sample of a sheet in a task of its own, integrates them, and analyses the result.
//
//     nextflow run main.nf --sheet samples.csv [-profile slurm]
//
// Inputs are staged under fixed names and samples go by number, so no user text enters a script.
// The counts are read in place: the tasks need a shared file system.

nextflow.enable.dsl = 2

params.sheet = 'samples.csv'
params.outdir = 'results'

process LIST {
    input:
    path sheet, stageAs: 'sheet'

    output:
    path 'names.txt'

    script:
    """
    cellpipe sheet --names "\$(readlink -f sheet)" -o names.txt
    """
}

process PREPARE {
    cpus 2
    memory { 2.GB * task.attempt }
    cache false // -resume could not see that the counts have changed

    input:
    path sheet, stageAs: 'sheet'
    path names, stageAs: 'names.txt'
    val number

    output:
    path '*.cells'

    script:
    """
    scmc --prepare --threads ${task.cpus} --sheet "\$(readlink -f sheet)" \\
        --sample "\$(sed -n ${number}p names.txt)" -o \$(printf %06d ${number}).cells
    """
}

process INTEGRATE {
    cpus 4
    memory { 4.GB * task.attempt }
    publishDir params.outdir, mode: 'copy'

    input:
    path prepared, stageAs: 'prepared/*'

    output:
    tuple path('joint.cells'), path('result.h5ad'), path('report.html')

    script:
    """
    scmc --merge --threads ${task.cpus} prepared/*.cells -o joint.cells --report report.html
    cellpipe save --threads ${task.cpus} result.h5ad joint.cells
    """
}

workflow {
    def sheet = file(params.sheet, checkIfExists: true)
    def names = LIST(sheet)
    def numbers = names.flatMap { list -> (1..list.readLines().size()).toList() }
    INTEGRATE(PREPARE(sheet, names, numbers).collect())
}
